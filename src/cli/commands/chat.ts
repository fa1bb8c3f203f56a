import { providerNames } from '../../chat/model/names.ts';
import { type Command, command } from '../command.ts';

const load = () => import('../first-run/chat.entry.ts');

const chat = command({
  words: '',
  group: 'surface',
  summary: "Talk to the wallet's own agent, or ask it one question. The first run sets everything up.",
  fields: { question: { type: 'text', positional: true, description: 'One question, in quotes.', max: 16_000 } },
  examples: ['--sandbox', '"how much is left?"'],
  run: async (context) => (await load()).talk(context),
});

const task = command({
  words: 'task',
  group: 'surface',
  summary: "Give the wallet's own agent one job, with nobody to ask: for cron.",
  fields: {
    job: { type: 'text', positional: true, required: true, description: 'What to do, in quotes.', max: 16_000 },
    request_id: { type: 'text', description: 'A rerun under the same id repeats no payment.', max: 100 },
  },
  examples: ['task "pay alice 5 USDC" --request-id rent-2027-01 --json'],
  run: async (context) => (await load()).task(context),
});

const model = command({
  words: 'model',
  group: 'surface',
  summary: "Choose the provider and model of the wallet's own agent.",
  fields: {
    provider: { type: 'text', description: 'Who runs the model.', choices: providerNames },
    model: { type: 'text', description: "The model's id.", max: 200 },
    base_url: { type: 'text', description: "The API's address, if it is not the provider's usual one." },
    key_in_file: { type: 'flag', description: 'Keep the key in a private file, which cron can read.' },
  },
  examples: [
    'model',
    'model --provider deepseek --model deepseek-flash < key.txt',
    'model --provider openai-compatible --base-url http://localhost:11434/v1 --model qwen3',
  ],
  run: async (context) => (await load()).model(context),
});

const verify = command({
  words: 'verify',
  group: 'surface',
  summary: "Prove, row by row, what the wallet's own agent can and cannot reach.",
  fields: { dsh: { type: 'flag', description: 'Check the DeepSeek Harness profile from `leash connect` instead.' } },
  examples: ['verify', 'verify --dsh'],
  run: async (context) =>
    context.input.dsh
      ? (await import('../integrations.entry.ts')).verifyHarness(context)
      : (await load()).verify(context),
});

export const chatCommands: Command[] = [chat, task, model, verify];
