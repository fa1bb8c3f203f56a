import { type Envelope, failed } from '../catalog/envelope.ts';
import { type OperationName, operationNames } from '../catalog/operations.ts';
import type { Hello } from '../catalog/results.ts';
import { hello } from '../client/agent.ts';
import type { FindKeeper } from './tools.ts';

const helloWithinMs = 5000;
const lookAgainMs = 2000;

export async function greet(findKeeper: FindKeeper): Promise<Envelope<Hello>> {
  try {
    return await hello(findKeeper(), AbortSignal.timeout(helloWithinMs));
  } catch (thrown) {
    return failed('hello', thrown);
  }
}

/** The tools to list. With no keeper to ask that is all of them, since each then answers with what to do. */
export function offerOf(greeting: Envelope<Hello>): OperationName[] {
  return greeting.ok ? operationNames.filter((name) => greeting.data.operations.includes(name)) : operationNames;
}

/** Calls `announce` whenever an unlock or a new policy changes the offer. Returns the function that ends this. */
export function watchOffer(findKeeper: FindKeeper, listed: OperationName[], announce: () => void): () => void {
  let known = listed.join();
  const timer = setInterval(async () => {
    const greeting = await greet(findKeeper);
    // Each try with a revoked token would be an entry in the audit log.
    if (!greeting.ok && greeting.error === 'unauthorized') clearInterval(timer);
    // A keeper that is busy or gone says nothing about the policy.
    if (!greeting.ok || offerOf(greeting).join() === known) return;
    known = offerOf(greeting).join();
    announce();
  }, lookAgainMs).unref();
  return () => clearInterval(timer);
}
