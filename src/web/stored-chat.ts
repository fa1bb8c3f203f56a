import { statSync } from 'node:fs';
import { join } from 'node:path';
import { type Conversation, loadConversation } from '../chat/conversation.ts';
import { tryLock } from '../chat/lock.ts';
import { modelLabel, requireSettings } from '../chat/model/settings.ts';
import { agentConnection } from '../chat/pairing.ts';
import type { Connection } from '../client/connection.ts';
import { toFailure } from '../money/errors.ts';
import type { ChatState } from './messages.ts';

/** Looks at the conversation without holding it. */
export class StoredChat {
  #loaded?: { stamp: string; conversation: Conversation };
  #lastFreeStamp = 'absent';

  constructor(private readonly wallet: Connection) {}

  /** The conversation is the same object for as long as its file is unchanged. */
  look(): { state: ChatState; conversation?: Conversation } {
    try {
      const stamp = this.#stamp('conversation.json');
      if (this.#loaded?.stamp !== stamp) {
        this.#loaded = { stamp, conversation: loadConversation(this.#path('conversation.json')) };
      }
      const model = modelLabel(requireSettings(this.wallet));
      agentConnection(this.wallet);
      return { state: { status: this.#isHeld() ? 'held' : 'ready', model }, conversation: this.#loaded.conversation };
    } catch (thrown) {
      const { reason, message } = toFailure(thrown);
      return { state: { status: reason === 'no-model' ? 'no-model' : 'unavailable', problem: message } };
    }
  }

  /** Trying the lock could turn away a terminal that starts just then, so try only after someone has taken it. */
  #isHeld(): boolean {
    const stamp = this.#stamp('holder');
    if (stamp === this.#lastFreeStamp) return false;
    const release = tryLock(this.#path('lock'));
    if (!release) return true;
    release();
    this.#lastFreeStamp = stamp;
    return false;
  }

  #path(name: string): string {
    return join(this.wallet.home, 'chat', name);
  }

  #stamp(name: string): string {
    const file = statSync(this.#path(name), { throwIfNoEntry: false });
    return file ? `${file.ino} ${file.mtimeMs} ${file.size}` : 'absent';
  }
}
