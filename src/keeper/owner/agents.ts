import { randomBytes } from 'node:crypto';
import type { OwnerInput } from '../../catalog/owner-operations.ts';
import type { OwnerResults } from '../../catalog/owner-results.ts';
import { builtinAgent, localAgent } from '../../catalog/wire.ts';
import { invalid, LeashError } from '../../money/errors.ts';
import { didYouMean, quoted } from '../../money/text.ts';
import { plainName } from '../../policy/values.ts';
import type { StoredAgent } from '../../vault/contents.ts';
import type { Keeper } from '../keeper.ts';
import { endRequestsOf } from '../record.ts';
import { hashToken } from '../serve/access.ts';
import { changeVault } from './change.ts';

type Pairing = OwnerResults['agent_add'];

/** The ledger uses these for others than paired agents. */
const reservedNames = [localAgent, 'owner', 'keeper', 'protect'];

function agentNamed({ vault }: Keeper, typed: string): StoredAgent {
  const { agents } = vault.contents;
  const agent = agents.find(({ name }) => name === typed.trim().toLowerCase());
  if (agent) return agent;
  const hint = didYouMean(
    typed,
    agents.map(({ name }) => name),
  );
  throw new LeashError('not_found', 'no-such-agent', `There is no agent ${quoted(typed)}.${hint}`);
}

function store(keeper: Keeper, action: string, agent: StoredAgent): void {
  changeVault(keeper, action, { name: agent.name }, (draft) => {
    draft.agents = [...draft.agents.filter(({ name }) => name !== agent.name), agent];
  });
}

/** Only the token's hash is kept. A name keeps its request ids and spending through any number of tokens. */
function pair(keeper: Keeper, action: string, name: string, builtin: boolean): Pairing {
  const token = `leash_${randomBytes(32).toString('base64url')}`;
  const first = !builtin && keeper.vault.contents.agents.every((agent) => agent.builtin);
  store(keeper, action, { name, builtin, tokenHash: hashToken(token), pairedAtMs: Date.now() });
  return { name, token, first };
}

export function addAgent(keeper: Keeper, input: OwnerInput<'agent_add'>): Pairing {
  const name = plainName(input.name.trim());
  const builtin = input.builtin === true;
  if (reservedNames.includes(name) || builtin !== (name === builtinAgent)) {
    throw invalid(
      'name-taken',
      builtin ? `The wallet's own agent is ${builtinAgent}.` : `The name ${name} is Leash's own. Choose another.`,
    );
  }
  if (!builtin && keeper.vault.contents.agents.some((agent) => agent.name === name && agent.tokenHash)) {
    throw invalid('agent-exists', `${name} is already paired. \`leash agent rotate ${name}\` gives it a new token.`);
  }
  return pair(keeper, 'agent_add', name, builtin);
}

export function rotateAgent(keeper: Keeper, input: OwnerInput<'agent_rotate'>): Pairing {
  const { name, builtin, tokenHash } = agentNamed(keeper, input.name);
  if (!tokenHash) throw invalid('agent-revoked', `${name} was revoked. \`leash agent add ${name}\` pairs it again.`);
  return pair(keeper, 'agent_rotate', name, builtin);
}

export function revokeAgent(keeper: Keeper, input: OwnerInput<'agent_revoke'>): OwnerResults['agent_revoke'] {
  const agent = agentNamed(keeper, input.name);
  store(keeper, 'agent_revoke', { ...agent, tokenHash: null });
  const message = 'The owner revoked this agent before the request was signed, so it was not sent.';
  const ended = endRequestsOf(keeper, agent.name, { error: 'aborted', reason: 'agent-revoked', message });
  return { name: agent.name, ended_requests: ended };
}

export function listAgents({ vault }: Keeper): OwnerResults['agent_list'] {
  return {
    agents: vault.contents.agents.map(({ name, builtin, tokenHash, pairedAtMs }) => ({
      name,
      builtin,
      revoked: tokenHash === null,
      paired_at: new Date(pairedAtMs).toISOString(),
    })),
  };
}
