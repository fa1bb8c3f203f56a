import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { succeeded } from '../../catalog/envelope.ts';
import { dataOf } from '../../client/owner.ts';
import { LeashError } from '../../money/errors.ts';
import { readDeployment } from '../../sandbox/deployment.ts';
import type { Sandbox } from '../../sandbox/sandbox.entry.ts';
import { startSeller } from '../../sandbox/seller.ts';
import type { Reply } from '../command.ts';
import { done, nextSteps, paint } from '../show/style.ts';
import { whileWaiting } from '../terminal.ts';
import { type Step, steps } from './demo-steps.ts';

const program = join(__dirname, 'leash.cjs');
const stepTimeoutMs = 60_000;

/** The shell's `read` returns when our end of its pipe closes, so it cleans up however this process ends. */
const sandboxForAWhile = '"$@" sandbox up --json; read _; "$@" sandbox down >/dev/null; rm -rf "$LEASH_HOME"';

async function perform({ command, refused, brief, shows }: Step, env: NodeJS.ProcessEnv, say: (text: string) => void) {
  say(`${paint('dim', '$')} ${paint('cyan', `leash ${command}`)}`);
  const words = command.split(' ').map((word) => word.replace(/\$(\w+)/, (_, name: string) => env[name] ?? ''));
  const child = spawn(process.execPath, [program, ...words], {
    env,
    stdio: 'pipe',
    timeout: stepTimeoutMs,
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (chunk: string) => {
      output += chunk;
    });
  }
  const [code] = await once(child, 'close');
  const shown = brief && code === 0 ? output.replace(/\n.*/s, '') : output.trimEnd();
  say(shown.replace(/^(Preview|Confirmed|Refused):/, (word) => paint(refused ? 'red' : 'green', word)));
  if (code === (refused ? 1 : 0) && shows.test(output)) return;
  throw new LeashError('internal_error', 'demo-step-failed', `\`leash ${command}\` did not do what the demo said.`);
}

/** False in a checkout, and under npm's own short-lived additions to PATH. */
function isOnPath(): boolean {
  const folders = (process.env.PATH ?? '').split(delimiter).filter((folder) => !folder.includes('node_modules'));
  return folders.some((folder) => {
    try {
      // npm links to the program, and the installer writes a script that names it.
      const command = realpathSync(join(folder, 'leash'));
      return command === program || (statSync(command).size < 4096 && readFileSync(command, 'utf8').includes(program));
    } catch {
      return false;
    }
  });
}

function closingWords(seconds: string): string {
  const quotedPath = /^[\w./@-]+$/.test(program) ? program : `"${program.replaceAll("'", "'\\''")}"`;
  const alias = `This copy is not on your PATH, so first:\n  ${paint('cyan', `alias leash='node ${quotedPath}'`)}`;
  return [
    '',
    done(`That took ${seconds} s, on a real EVM. The demo's chain and wallet are gone again.`),
    ...(isOnPath() ? [] : ['', alias]),
    ...nextSteps([
      ['leash sandbox up', 'a sandbox of your own, which stays'],
      ['leash --sandbox send @alice 5 --token USDC --broadcast', 'pay from it'],
      ['leash init --chain base-sepolia', 'a wallet on a test network'],
      ['leash --help', 'everything else'],
    ]),
  ].join('\n');
}

/** Drives the real program through `steps`, in a home of its own, and checks each against its story. */
export async function runDemo(out: NodeJS.WriteStream): Promise<Reply> {
  const say = (text: string): void => void out.write(`${text}\n`);
  const env = { LEASH_HOME: mkdtempSync(join(tmpdir(), 'leash-demo-')), LEASH_SANDBOX: '1', PATH: '/usr/bin:/bin' };
  const sandbox = spawn('/bin/sh', ['-c', sandboxForAWhile, 'demo', process.execPath, program], {
    env,
    stdio: ['pipe', 'pipe', 'ignore'],
    detached: true,
  });
  const cleanedUp = once(sandbox, 'exit');
  process.once('SIGINT', () => {
    sandbox.stdin.end();
    void cleanedUp.then(() => process.exit(130));
  });
  try {
    say(paint('bold', 'Leash, on a local chain with the real Uniswap and Aave contracts and play money.'));
    const [line] = await whileWaiting('Starting', once(createInterface({ input: sandbox.stdout }), 'line'));
    const { address, rpc_url, passphrase_file } = dataOf<Sandbox>(JSON.parse(line));
    const seller = await startSeller(rpc_url, readDeployment(__dirname));
    void cleanedUp.then(seller.stop);
    say(`The wallet ${address} holds 100 ETH and 10,000 USDC.`);
    for (const step of steps) {
      if (sandbox.stdin.writableEnded) throw new LeashError('aborted', 'interrupted', 'The demo was interrupted.');
      if (step.story) say(`\n${paint('bold', step.story)}`);
      await perform(step, { ...env, SELLER: seller.url, PASSPHRASE_FILE: passphrase_file }, say);
    }
  } finally {
    sandbox.stdin.end();
    await cleanedUp;
  }
  const seconds = process.uptime().toFixed(1);
  const data = { steps: steps.map(({ command }) => `leash ${command}`), seconds: Number(seconds) };
  return { ...succeeded('sandbox_demo', data), text: closingWords(seconds) };
}
