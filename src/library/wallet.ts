import { type Envelope, failed } from '../catalog/envelope.ts';
import { checkInput } from '../catalog/fields.ts';
import { type Input, type OperationName, operationNames, operations } from '../catalog/operations.ts';
import type { Hello, Result } from '../catalog/results.ts';
import { type Connection, connectionFromEnv } from '../client/connection.ts';
import { post } from '../client/transport.ts';

/** What is left out comes from the same variables as for the CLI. */
export interface WalletOptions {
  /** The wallet's folder (`LEASH_HOME`). */
  home?: string;
  /** A keeper somewhere else (`LEASH_URL`). */
  url?: string;
  /** A paired agent's token (`LEASH_TOKEN`). */
  token?: string;
  /** A file that holds that token (`LEASH_TOKEN_FILE`). */
  tokenFile?: string;
  /** Use the sandbox wallet (`LEASH_SANDBOX`). */
  sandbox?: boolean;
}

/** Aborting stops the wait, not the payment: the reply is then `outcome_unknown`. */
interface CallOptions {
  signal?: AbortSignal;
}

type Method<N extends OperationName> =
  Partial<Input<N>> extends Input<N>
    ? (input?: Input<N>, options?: CallOptions) => Promise<Envelope<Result<N>>>
    : (input: Input<N>, options?: CallOptions) => Promise<Envelope<Result<N>>>;

/** One method per agent operation. None throws: each resolves to an envelope, so check `ok`. */
export type Wallet = { readonly [N in OperationName]: Method<N> } & {
  /** Who the keeper takes you for, and which operations your policy enables. */
  hello(): Promise<Envelope<Hello>>;
};

/** An option also overrides the variable that would otherwise beat it: `home` means that wallet, whatever LEASH_URL says. */
function connectionOf({ home, url, token, tokenFile, sandbox }: WalletOptions): Connection {
  const env = { ...process.env };
  if (home || url) Object.assign(env, { LEASH_HOME: home ?? env.LEASH_HOME, LEASH_URL: url });
  if (token || tokenFile) Object.assign(env, { LEASH_TOKEN: token, LEASH_TOKEN_FILE: tokenFile });
  return connectionFromEnv({ sandbox }, env);
}

/** JSON has no bigint, and would turn NaN into a field that was left out. */
const survivesJson = (value: unknown): boolean =>
  typeof value !== 'bigint' && (typeof value !== 'number' || Number.isFinite(value));

/** A client of the wallet's keeper. It holds no key and no connection, so there is nothing to close. */
export function openWallet(options: WalletOptions = {}): Wallet {
  const methodFor =
    (name: OperationName | 'hello') =>
    async (input: object = {}, { signal }: CallOptions = {}): Promise<Envelope> => {
      try {
        const isPlain = Object.values(input ?? {}).every(survivesJson);
        if (!isPlain && name !== 'hello') checkInput(operations[name].fields, input);
        return await post(connectionOf(options), name, { input }, signal);
      } catch (thrown) {
        return failed(name, thrown);
      }
    };
  const names = [...operationNames, 'hello' as const];
  return Object.fromEntries(names.map((name) => [name, methodFor(name)])) as unknown as Wallet;
}
