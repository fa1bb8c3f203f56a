import type { Payment } from '../../catalog/payment.ts';
import { paymentRows, rowsBeside, statusWord } from '../../client/describe.ts';
import { inert } from '../../money/text.ts';
import { type Colour, facts, paint, table, when } from './style.ts';

function colourOf({ status, phase }: Payment): Colour {
  if (phase === 'preview' && status !== 'refused') return 'cyan';
  if (status === 'confirmed') return 'green';
  return status === 'pending' || status === 'awaiting_approval' ? 'yellow' : 'red';
}

export function payment(one: Payment, message = one.message): string[] {
  return [
    `${paint(colourOf(one), `${statusWord(one)}:`)} ${one.description}`,
    ...(message ? [`  ${message}`] : []),
    ...facts([...rowsBeside(one, message), ...(one.reason ? [['Reason', one.reason] as [string, string]] : [])]),
  ];
}

/** A stranger's text, behind a margin so that it cannot pass for ours. `--json` has it exactly. */
export function sellerReply({ status, content_type, encoding, body, truncated }: NonNullable<Payment['response']>) {
  const about = `HTTP ${status}, ${inert(content_type)}${truncated ? ', cut short' : ''}`;
  const lines = encoding === 'utf8' ? body.trimEnd().split(/\r?\n/) : ['(not text; --json has it in base64)'];
  const kept = (line: string): string => (/^ */.exec(line)?.[0] ?? '') + inert(line, body.length);
  return [
    '',
    paint('dim', `The seller's reply (${about}):`),
    ...lines.map((line) => `${paint('dim', '│')} ${kept(line)}`),
  ];
}

export function ledger({ requests, next }: { requests: Payment[]; next: number | null }): string[] {
  if (requests.length === 0) return ['No requests.'];
  const manyAgents = new Set(requests.map(({ agent }) => agent)).size > 1;
  const manyChains = new Set(requests.map(({ chain }) => chain)).size > 1;
  const [heading = '', ...rows] = table(
    ['When', 'Request', 'Agent', 'Chain', 'Status', 'What'],
    requests.map((one) => [
      one.created_at ? when(one.created_at) : '',
      inert(one.request_id ?? '', 128),
      manyAgents ? one.agent : '',
      manyChains ? one.chain : '',
      paint(colourOf(one), one.status ?? ''),
      one.description,
    ]),
  );
  const note = ({ reason, memo, count = 1 }: Payment): string[] => {
    const parts = [reason, count > 1 && `${count} times`, memo && `memo: ${memo}`].filter(Boolean);
    return parts.length > 0 ? [paint('dim', `${' '.repeat(18)}└ ${parts.join(', ')}`)] : [];
  };
  return [
    heading,
    ...requests.flatMap((one, at) => [rows[at] as string, ...note(one)]),
    ...(next === null ? [] : [paint('dim', `For older ones, add --before ${next}.`)]),
  ];
}

/** A request as the owner must see it before deciding. */
export function waitingRequest(one: Payment): string[] {
  const rows = paymentRows(one).filter(([label]) => label !== 'Usually' && label !== 'Owner');
  return [
    `Agent ${paint('bold', one.agent)} asks: ${one.description}`,
    ...facts([...rows, ['Approval', one.approval_id ?? '']]),
  ];
}
