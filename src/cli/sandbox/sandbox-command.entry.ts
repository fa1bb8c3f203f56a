import { succeeded } from '../../catalog/envelope.ts';
import type { Context, Reply } from '../command.ts';
import { done, facts, nextSteps } from '../show/style.ts';
import { whileWaiting } from '../terminal.ts';
import { runDemo } from './demo.ts';

export async function runSandbox({ name, json }: Context): Promise<Reply> {
  if (name === 'sandbox_demo') return runDemo(json ? process.stderr : process.stdout);
  const { sandboxDown, sandboxUp } = await import('../../sandbox/sandbox.entry.ts');
  if (name === 'sandbox_down') {
    const data = await whileWaiting('Stopping', sandboxDown());
    const text = done(
      data.stopped ? 'The sandbox is stopped; `leash sandbox up` carries on from here.' : 'The sandbox is not running.',
    );
    return { ...succeeded(name, data), text };
  }
  const data = await whileWaiting('Starting', sandboxUp({ reset: name === 'sandbox_reset' }));
  const lines = [
    done(
      data.created
        ? 'The sandbox is up, with 100 ETH and 10,000 USDC of play money.'
        : 'The sandbox is up, as you left it.',
    ),
    ...facts([
      ['Address', data.address],
      ['Home', data.home],
      ['RPC', data.rpc_url],
    ]),
    ...nextSteps([
      ['export LEASH_SANDBOX=1', 'or add --sandbox to each command'],
      ['leash policy show', 'what an agent may do'],
      ['leash send @alice 5 --token USDC --broadcast', 'pay a contact'],
      ['leash sandbox down', 'stop it'],
    ]),
  ];
  return { ...succeeded(name, data, 'sandbox'), text: lines.join('\n') };
}
