import { parseAddress } from '../money/address.ts';
import { policyError } from './document.ts';
import {
  type AgentRules,
  askKeys,
  type ChainBudget,
  type ChainRules,
  defaultMinHealthFactor,
  defaultSellerToken,
  defaultSwap,
  emptyPolicy,
  hardLimitKeys,
  type Limits,
  limitKeys,
  type Policy,
  type Seller,
} from './policy.ts';
import { fault, fieldsOf, type Item, listOf, readTree, scalarOf, tableOf } from './tree.ts';
import * as values from './values.ts';

function optional<T>(item: Item | undefined, read: (text: string) => T, fallback: T): T {
  return item ? scalarOf(item, read) : fallback;
}

function readLimits(item: Item, read = values.amount, keys: readonly (keyof Limits)[] = limitKeys): Limits {
  const fields = fieldsOf(item, keys);
  const hard = (key: keyof Limits): string | null => {
    if (fields[key]) return scalarOf(fields[key], values.orUnlimited(read));
    throw fault(item, `${key} is missing. Set perPayment, perDay and total; only the word unlimited lifts one.`);
  };
  const limits: Limits = { perPayment: hard('perPayment'), perDay: hard('perDay'), total: hard('total') };
  for (const key of askKeys) {
    const threshold = optional(fields[key], values.orUnlimited(read), null);
    if (threshold !== null) limits[key] = threshold;
  }
  return limits;
}

const readAssets = (item: Item | undefined): ChainBudget['assets'] => tableOf(item, values.assetName, readLimits);
const readFees = (item: Item): Limits => readLimits(item, values.amount, hardLimitKeys);
const readUsd = (item: Item | undefined): Pick<Policy, 'usd'> =>
  item ? { usd: readLimits(item, values.dollars) } : {};

function readSeller(item: Item): Seller {
  const { payTo, token, perPayment } = fieldsOf(item, ['payTo', 'token', 'perPayment']);
  if (!payTo || !perPayment) throw fault(item, 'a seller needs both payTo and perPayment.');
  return {
    payTo: scalarOf(payTo, parseAddress),
    token: optional(token, values.assetName, defaultSellerToken),
    perPayment: scalarOf(perPayment, values.orUnlimited(values.amount)),
  };
}

function readChain(item: Item): ChainRules {
  const fields = fieldsOf(item, ['assets', 'fees', 'contracts', 'swap', 'aave', 'x402']);
  const swap = fieldsOf(fields.swap, ['maxSlippageBps', 'maxLossBps']);
  const aave = fieldsOf(fields.aave, ['minHealthFactor', 'maxDebtUsd']);
  const assets = readAssets(fields.assets);
  if (!fields.fees)
    throw fault(item, 'fees is missing. Add `fees: { perPayment: 0.0005, perDay: 0.005, total: 0.05 }`.');
  return {
    assets,
    fees: readFees(fields.fees),
    contracts: listOf(fields.contracts, values.contract),
    swap: {
      maxSlippageBps: optional(swap.maxSlippageBps, values.basisPoints, defaultSwap.maxSlippageBps),
      maxLossBps: optional(swap.maxLossBps, values.orUnlimited(values.basisPoints), defaultSwap.maxLossBps),
    },
    aave: {
      minHealthFactor: optional(aave.minHealthFactor, values.healthFactor, defaultMinHealthFactor),
      maxDebtUsd: optional(aave.maxDebtUsd, values.orUnlimited(values.dollars), null),
    },
    x402: tableOf(fields.x402, values.origin, readSeller),
  };
}

function readAgentChain(item: Item): ChainBudget {
  const { assets, fees } = fieldsOf(item, ['assets', 'fees']);
  return { assets: readAssets(assets), ...(fees && { fees: readFees(fees) }) };
}

function readAgent(item: Item): AgentRules {
  const { operations, chains, usd } = fieldsOf(item, ['operations', 'chains', 'usd']);
  return {
    ...(operations && { operations: listOf(operations, values.operation) }),
    ...(chains && { chains: tableOf(chains, values.plainName, readAgentChain) }),
    ...readUsd(usd),
  };
}

const topKeys = [
  'version',
  'recipients',
  'unknownRecipients',
  'blocked',
  'denyUnlimitedApprove',
  'repeatWindow',
  'approvalTimeout',
  'chains',
  'usd',
  'agents',
] as const;

/** What a policy's text means. Whether its chains, tokens and operations exist is for `policyProblems` to say. */
export function parsePolicy(text: string): Policy {
  const top = fieldsOf(readTree(text), topKeys);
  if (!top.version)
    throw policyError('A policy starts with `version: 1`. `leash policy init` writes one to start from.');
  if (scalarOf(top.version, values.amount) !== '1') throw fault(top.version, 'this Leash reads only version 1.');
  const approvalTimeoutMs = optional(top.approvalTimeout, values.durationMs, emptyPolicy.approvalTimeoutMs);
  if (top.approvalTimeout && approvalTimeoutMs === 0) throw fault(top.approvalTimeout, 'nobody can answer in no time.');
  return {
    recipients: tableOf(top.recipients, values.contactName, (item) => scalarOf(item, parseAddress)),
    unknownRecipients: optional(top.unknownRecipients, values.oneOf(['deny', 'ask', 'allow']), 'deny'),
    blocked: listOf(top.blocked, parseAddress),
    denyUnlimitedApprove: optional(top.denyUnlimitedApprove, values.flag, emptyPolicy.denyUnlimitedApprove),
    repeatWindowMs: optional(top.repeatWindow, values.durationMs, emptyPolicy.repeatWindowMs),
    approvalTimeoutMs,
    chains: tableOf(top.chains, values.plainName, readChain),
    ...readUsd(top.usd),
    agents: tableOf(top.agents, values.plainName, readAgent),
  };
}

/** Neither order nor case carries meaning, and every list is a set. */
function canonical(value: unknown): string {
  if (typeof value !== 'object' || value === null) return JSON.stringify(value).toLowerCase();
  const parts = Array.isArray(value)
    ? value.map(canonical)
    : Object.entries(value).map(([key, child]) => `${canonical(key)}:${canonical(child)}`);
  return `(${parts.sort().join()})`;
}

export const samePolicy = (a: Policy, b: Policy): boolean => canonical(a) === canonical(b);
