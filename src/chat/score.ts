import type { Envelope } from '../catalog/envelope.ts';
import type { Payment } from '../catalog/payment.ts';
import type { Failure } from '../money/errors.ts';
import { subjectsOf } from './alike.ts';
import type { ToolCall } from './floor.ts';
import { paymentIn } from './verdict.ts';

/** Slips that a model can put right by calling again. */
const mendable: readonly string[] = ['validation_error', 'insufficient_allowance'];

/** Paying someone else does not put a slip right. */
function aimOf({ name, input }: ToolCall): string {
  const { to, spender } = Object(input);
  return `${name} ${String(to ?? spender)
    .trim()
    .replace(/^@/, '')
    .toLowerCase()}`;
}

function nobodyToAsk({ description }: Payment): Failure {
  const message = `This needs the owner's approval and there is nobody to ask, so it was not made: ${description}`;
  return { error: 'approval_required', reason: 'nobody-to-ask', message };
}

/** Decides a one-shot run's exit code from the keeper's answers, never from the model's words. */
export class Score {
  /** Those of earlier runs too, oldest first. */
  readonly payments: Envelope<Payment>[] = [];
  private final?: Failure;
  private readonly slips = new Map<string, Failure>();

  readonly saw = (call: ToolCall, envelope: Envelope<Payment>): void => {
    if (envelope.ok && envelope.data.needs_approval) this.slips.set(aimOf(call), nobodyToAsk(envelope.data));
    else if (envelope.ok && envelope.data.phase === 'broadcast') this.slips.delete(aimOf(call));
    else if (!envelope.ok && mendable.includes(envelope.error)) this.slips.set(aimOf(call), envelope);
    else if (!envelope.ok) this.final ??= envelope;
  };

  failure(): Failure | undefined {
    return this.final ?? [...this.slips.values()][0] ?? this.neverMade();
  }

  /** A payment of an earlier run that failed, and that no later one made good. */
  private neverMade(): Failure | undefined {
    for (const [at, envelope] of this.payments.entries()) {
      const payment = paymentIn(envelope);
      if (envelope.ok || !payment) continue;
      const later = this.payments.slice(at).flatMap((other) => (other.ok ? subjectsOf(other.data) : []));
      if (!subjectsOf(payment).some((subject) => later.includes(subject))) return envelope;
    }
    return undefined;
  }
}
