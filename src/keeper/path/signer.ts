import { randomBytes } from 'node:crypto';
import { privateKeyToAddress, signTransaction, signTypedData } from 'viem/accounts';
import { keccak256 } from 'viem/utils';
import type { Attempt, Request, TransactionStep } from '../../ledger/request.ts';
import { LeashError } from '../../money/errors.ts';
import type { Address, Hex } from '../../money/token.ts';
import type { Authorization, SignedAuthorization } from '../../protocols/protocol.ts';
import type { Keeper } from '../keeper.ts';

// The only file that uses a private key.

function keyOf(keeper: Keeper, { from }: Request): Hex {
  const account = keeper.vault.contents.accounts.find(({ address }) => address === from);
  if (!account) throw new LeashError('vault_error', 'no-key', `The vault has no key for ${from}.`);
  return account.privateKey;
}

/** The curve's tables take as long to build as a hundred signatures, so that is done before the first payment. */
export function prepareSigner(): void {
  privateKeyToAddress(`0x${'1'.repeat(64)}`);
}

export async function signAttempt(
  keeper: Keeper,
  request: Request,
  { nonce, call }: Pick<TransactionStep, 'nonce' | 'call'>,
  terms: Omit<Attempt, 'hash' | 'raw' | 'signedAtMs'>,
): Promise<Attempt> {
  const { gas, maxFee, tip, legacy, cancels } = terms;
  const body = { chainId: request.chainId, nonce, gas, ...(cancels ? { to: request.from, value: 0n } : call) };
  const raw = await signTransaction({
    privateKey: keyOf(keeper, request),
    transaction: legacy
      ? { ...body, type: 'legacy', gasPrice: maxFee }
      : { ...body, type: 'eip1559', maxFeePerGas: maxFee, maxPriorityFeePerGas: tip },
  });
  return { ...terms, raw, hash: keccak256(raw), signedAtMs: Date.now() };
}

const types = {
  TransferWithAuthorization: [
    { name: 'from', type: 'address' },
    { name: 'to', type: 'address' },
    { name: 'value', type: 'uint256' },
    { name: 'validAfter', type: 'uint256' },
    { name: 'validBefore', type: 'uint256' },
    { name: 'nonce', type: 'bytes32' },
  ],
} as const;

/** The newest block can be old. Our own clock makes up for that, but only so far, since it can be wrong. */
const maxHeadAgeMs = 300_000;

/** Its validity runs on the chain's clock, which is the one that the token checks. */
export async function signAuthorization(
  keeper: Keeper,
  request: Request,
  authorization: Authorization,
  chainTimeMs: number,
): Promise<SignedAuthorization> {
  const { token, to, amount, domain, validSeconds } = authorization;
  const from = request.from as Address;
  const nonce: Hex = `0x${randomBytes(32).toString('hex')}`;
  const nowMs = Math.min(Math.max(Date.now(), chainTimeMs), chainTimeMs + maxHeadAgeMs);
  const [validAfter, validBefore] = [0, Math.floor(nowMs / 1000) + validSeconds];
  const signature = await signTypedData({
    privateKey: keyOf(keeper, request),
    domain: { ...domain, chainId: request.chainId, verifyingContract: token.address },
    types,
    primaryType: 'TransferWithAuthorization',
    message: { from, to, value: amount, validAfter: BigInt(validAfter), validBefore: BigInt(validBefore), nonce },
  });
  return { ...authorization, from, validAfter, validBefore, nonce, signature };
}
