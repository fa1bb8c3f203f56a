// Gives a model the wallet through the Vercel AI SDK. Needs `ai` and `@ai-sdk/openai`, and OPENAI_API_KEY
// (OPENAI_BASE_URL and MODEL choose another provider or model). On play money, after `leash sandbox up`:
//   LEASH_SANDBOX=1 node examples/ai-agent.mjs "Pay alice 0.5 USDC for invoice 18"
import { openai } from '@ai-sdk/openai';
import { stepCountIs, streamText } from 'ai';
import { walletInstructions, walletTools } from 'leash-wallet/ai';

const { textStream } = streamText({
  model: openai.chat(process.env.MODEL ?? 'gpt-5-mini'),
  system: walletInstructions,
  tools: await walletTools(),
  stopWhen: stepCountIs(8),
  prompt: process.argv[2] ?? 'How much may I still spend today?',
});
for await (const text of textStream) process.stdout.write(text);
console.log();
