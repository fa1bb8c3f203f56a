import { getCreate2Address, keccak256, parseAbi } from 'viem/utils';
import { word } from '../../chain/erc20.ts';
import { Views } from '../../chain/multicall.ts';
import type { Rpc } from '../../chain/rpc.ts';
import type { Address } from '../../money/token.ts';
import { wholeBps } from '../swap/venue.ts';
import type { Hop, Route } from './routes.ts';

const poolAbi = parseAbi(['function slot0() view returns (uint160 sqrtPriceX96)']);
const poolCodeHash = '0xe34f199b19b2b4f47f68442619d555527d244f78a3297ea89325f843f87b8b54';
const million = 1_000_000n;
const q192 = 2n ** 192n;

const sellsFirstToken = ({ from, to }: Hop): boolean => BigInt(from) < BigInt(to);

function poolOf(factory: Address, hop: Hop): Address {
  const [first, second] = sellsFirstToken(hop) ? [hop.from, hop.to] : [hop.to, hop.from];
  const salt = keccak256(`0x${word(first)}${word(second)}${word(BigInt(hop.fee))}`);
  return getCreate2Address({ from: factory, salt, bytecodeHash: poolCodeHash });
}

/** How far a route's output is below what the pools' present prices give, their fees aside. */
export async function readImpactBps(
  rpc: Rpc,
  factory: Address,
  { hops, output }: Route,
  amount: bigint,
): Promise<number | undefined> {
  const views = new Views(rpc);
  const roots = await Promise.all(
    hops.map((hop) => views.attempt({ address: poolOf(factory, hop), abi: poolAbi }, 'slot0', [])),
  );
  let [ideal, scale] = [amount, 1n];
  for (const [index, hop] of hops.entries()) {
    const root = roots[index];
    if (!root) return undefined;
    ideal *= (sellsFirstToken(hop) ? root * root : q192) * (million - BigInt(hop.fee));
    scale *= (sellsFirstToken(hop) ? q192 : root * root) * million;
  }
  return Math.max(0, Number(((ideal - output * scale) * wholeBps) / ideal));
}
