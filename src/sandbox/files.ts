import { join } from 'node:path';

/** What the sandbox keeps in its home, beside the ordinary wallet's files. */
export function sandboxFiles(home: string): { passphrase: string; chain: string; state: string } {
  return { passphrase: join(home, 'passphrase'), chain: join(home, 'chain'), state: join(home, 'sandbox.json') };
}
