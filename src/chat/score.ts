import type { Envelope } from '../catalog/envelope.ts';
import type { Payment } from '../catalog/payment.ts';
import type { Failure } from '../money/errors.ts';

/** Slips that a model can put right by calling again. */
const slips: readonly string[] = ['validation_error', 'insufficient_allowance'];

/** Decides a one-shot run's exit code from the keeper's answers, never from the model's words. */
export class Score {
  readonly payments: Envelope<Payment>[] = [];
  private final?: Failure;
  private slip?: Failure;
  /** Previews that needed the owner and were not followed by the payment itself, by description. */
  private readonly unasked = new Set<string>();

  readonly saw = (envelope: Envelope<Payment>, broadcast: boolean): void => {
    if (!envelope.ok) {
      if (slips.includes(envelope.error)) this.slip ??= envelope;
      else this.final ??= envelope;
    } else if (broadcast) {
      this.slip = undefined;
      this.unasked.delete(envelope.data.description);
    } else if (envelope.data.needs_approval) {
      this.unasked.add(envelope.data.description);
    }
  };

  failure(): Failure | undefined {
    const [description] = this.unasked;
    const message = `This needs the owner's approval and there is nobody to ask, so it was not made: ${description}`;
    const unasked: Failure = { error: 'approval_required', reason: 'nobody-to-ask', message };
    return this.final ?? (description === undefined ? this.slip : unasked);
  }
}
