import { type Envelope, failed } from '../catalog/envelope.ts';
import { type Operation, operations } from '../catalog/operations.ts';
import type { Payment } from '../catalog/payment.ts';
import { call } from '../client/agent.ts';
import { LeashError } from '../money/errors.ts';
import { inert, lookUp } from '../money/text.ts';
import { refuseAlike } from './alike.ts';
import { errorEvent } from './events.ts';
import { type AdmittedCall, admit, type ToolCall } from './floor.ts';
import { pay } from './payments.ts';
import type { Turn } from './turn.ts';

const maxResultLength = 12_000;
const noise = /_wei$|^(transactions|explorer_url|owner_command|approval_id|typical_\w+)$/;

/** An envelope for a model: without what only scripts use, and cut to a size that leaves room for the rest. */
export function forModel(envelope: Envelope): string {
  const text = JSON.stringify(envelope, (key, value: unknown) => (noise.test(key) ? undefined : value));
  return text.length > maxResultLength ? `${text.slice(0, maxResultLength)}… (cut short: ask for fewer rows)` : text;
}

/** `send to=@alice amount=5 token=USDC (preview)`. Only single words are shown bare. */
function lineFor({ name, input }: AdmittedCall): string {
  const { broadcast, ...fields } = input;
  const word = (value: unknown): string => {
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    return /^[\w@.-]+$/.test(text) ? text : JSON.stringify(inert(text, 40));
  };
  const shown = Object.entries(fields).map(([key, value]) => `${word(key)}=${word(value)}`);
  const preview = operations[name].effect === 'write' && !broadcast;
  return inert([name, ...shown, ...(preview ? ['(preview)'] : [])].join(' '));
}

/** Without this a model could get round a no, by paying in pieces that are too small to be asked about. */
function wasDeclined({ description }: Payment): LeashError {
  const message = `Not made, as it could stand in for a payment that was not approved (${description}). It takes a new message from the user.`;
  return new LeashError('approval_denied', 'declined-in-this-turn', message);
}

/** Runs one call of the model's. This is the only way from a model to the keeper. */
export async function runTool(
  turn: Turn,
  asked: ToolCall,
  beforePayment: (meanwhile: Envelope) => void,
): Promise<Envelope> {
  let admitted: AdmittedCall;
  try {
    admitted = admit(asked);
  } catch (thrown) {
    const name = asked.name.replace(/[^\w.-]/g, '?').slice(0, 40);
    const refusal = failed(name, thrown);
    turn.emit({ type: 'tool', line: name, refusal: refusal.message });
    if (lookUp<Operation>(operations, asked.name)?.effect === 'write') turn.requests.saw?.(asked, refusal);
    return refusal;
  }
  const { name, input } = admitted;
  const line = lineFor(admitted);
  const { effect } = operations[name];
  if (effect === 'write' && input.broadcast) {
    turn.emit({ type: 'tool', line });
    const instead =
      (await turn.requests.instead?.(admitted)) ??
      (await refuseAlike(turn.keeper, admitted, turn.declined, wasDeclined));
    if (instead && !instead.ok) turn.emit(errorEvent(instead));
    const envelope = instead ?? (await pay(turn, admitted, beforePayment));
    turn.requests.saw?.(admitted, envelope);
    return envelope;
  }
  const envelope = await call(turn.keeper, name, input as never, effect === 'control' ? undefined : turn.signal);
  if (turn.signal.aborted && !envelope.ok) throw turn.signal.reason;
  turn.emit({ type: 'tool', line, ...(!envelope.ok && { refusal: envelope.message }) });
  if (effect === 'write') turn.requests.saw?.(admitted, envelope as Envelope<Payment>);
  if (name === 'freeze' && envelope.ok) {
    turn.emit({ type: 'notice', text: 'The wallet is frozen. `leash unfreeze` lets payments flow again.' });
  }
  return envelope;
}
