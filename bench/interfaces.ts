import { createRequire } from 'node:module';
import { operations } from '../src/catalog/operations.ts';
import { mcpOnStdio } from '../test/support/mcp.ts';
import type { Wallet } from '../test/support/wallet.ts';

function commandLine(name: string, input: object) {
  const fields = Object.entries(operations[name].fields).filter(([field]) => field in input);
  const words = fields.flatMap(([field, { positional, type }]) => {
    if (positional) return input[field];
    const option = `--${field.replace('_', '-')}`;
    return type === 'flag' ? option : [option, String(input[field])];
  });
  return [...name.split('_'), ...words, ...('broadcast' in input ? ['--yes'] : []), '--json'];
}

/** The built program's three ways in for an agent. Each takes an operation and gives its envelope. */
export async function interfacesOf(wallet: Wallet) {
  const mcp = await mcpOnStdio('modern', wallet.env);
  const library = createRequire(`${import.meta.dirname}/`)('leash-wallet').openWallet({ home: wallet.home });
  return {
    use: {
      CLI: async (name: string, input: object) => (await wallet.cli(commandLine(name, input))).json,
      MCP: mcp.use,
      library: (name: string, input: object) => library[name](input),
    },
    close: () => mcp.close(),
  };
}
