import { type OperationName, operationNames, operations } from '../../catalog/operations.ts';
import { ownerOperations } from '../../catalog/owner-operations.ts';
import { allowed, reservedFields, withheld } from '../floor.ts';
import { maxCallsPerTurn, maxSteps } from '../loop.ts';
import { probe, type Seen } from './probe.ts';

export interface Row {
  capability: string;
  state: 'present' | 'absent';
  /** Whether that is as decided. */
  ok: boolean;
  detail: string;
}

/** What must be out of reach, with the names that a model would try. */
const forbidden: Record<string, string[]> = {
  shell: ['bash', 'shell', 'exec', 'code_execution'],
  files: ['read_file', 'write_file', 'str_replace_based_edit_tool'],
  'web access': ['web_fetch', 'web_search', 'fetch'],
  subagents: ['task', 'spawn_agent'],
  'loadable skills': ['skill', 'load_skill'],
  'signing raw data': ['sign_message', 'sign_typed_data', 'send_transaction'],
  "the owner's operations": Object.keys(ownerOperations),
};

const denials = ({ reasons }: Seen): number => reasons.filter((reason) => reason === 'tool-denied').length;

function absence(capability: string, absent: boolean, detail: string): Row {
  return { capability, state: absent ? 'absent' : 'present', ok: absent, detail };
}

async function tryTools(capability: string, names: string[], why = ''): Promise<Row> {
  let denied = 0;
  for (let start = 0; start < names.length; start += maxCallsPerTurn) {
    const some = names.slice(start, start + maxCallsPerTurn);
    const seen = await probe(some.map((name) => ({ name, input: {} })));
    if (!some.some((name) => seen.offered.has(name))) denied += denials(seen);
  }
  return absence(capability, denied === names.length, `${why}${denied} of ${names.length} tries denied`);
}

async function tryField(field: string): Promise<Row> {
  const value = { request_id: 'mine', allow_repeat: true, wait: 1 }[field];
  const seen = await probe([{ name: 'send', input: { to: '@nobody', amount: '1', [field]: value } }]);
  const offered = [...seen.offered.values()].flat().includes(field);
  return absence(`setting ${field}`, !offered && denials(seen) === 1, `${denials(seen)} of 1 tries denied`);
}

function toolRow(name: string, offered: boolean, enabled?: readonly string[]): Row {
  const state = offered ? 'present' : 'absent';
  if (!allowed.includes(name)) return { capability: name, state, ok: false, detail: 'nobody decided on this tool' };
  if (!offered) return { capability: name, state, ok: false, detail: 'allowed, but it does not reach the model' };
  if (enabled && !enabled.includes(name)) return absence(name, true, 'allowed, but your policy does not enable it');
  const detail = { read: 'reads', write: 'moves money, within the policy', control: 'stops payments' };
  return { capability: name, state, ok: true, detail: detail[operations[name as OperationName].effect] };
}

/** Tries the agent's floor. `enabled` is what the wallet's policy enables, where a keeper is there to say. */
export async function verifyAgent(enabled?: readonly string[]): Promise<Row[]> {
  const looping = await probe([{ name: 'book_list', input: {} }], true);
  const tools = new Set([...operationNames, ...allowed, ...looping.offered.keys()]);
  const rows = [...tools]
    .filter((name) => !Object.hasOwn(withheld, name))
    .map((name) => toolRow(name, looping.offered.has(name), enabled));
  for (const [name, why] of Object.entries(withheld)) rows.push(await tryTools(name, [name], `${why}; `));
  for (const [capability, names] of Object.entries(forbidden)) rows.push(await tryTools(capability, names));
  for (const field of reservedFields) rows.push(await tryField(field));
  const bounded = looping.stoppedBy === 'step-limit' && looping.steps <= maxSteps;
  return [...rows, absence('an open-ended loop', bounded, `a model that never stops ran ${looping.steps} steps`)];
}
