import type { Status } from '../catalog/operations.ts';
import type { BudgetLeft, Payment } from '../catalog/payment.ts';
import { inert } from '../money/text.ts';

// A payment in plain words, from the keeper's reply alone. Every surface prints these, so none can misreport one.

export type Row = [label: string, value: string];

const maxLineLength = 1000;
const line = (text: string): string => inert(text, maxLineLength);

const statusWords: Record<Status, string> = {
  refused: 'Refused',
  awaiting_approval: 'Waiting for the owner',
  denied: 'Denied',
  expired: 'Expired',
  pending: 'Pending',
  confirmed: 'Confirmed',
  reverted: 'Reverted',
  cancelled: 'Cancelled',
  failed: 'Failed',
};

export function isPayment(data: unknown): data is Payment {
  return typeof (data as Payment | undefined)?.description === 'string' && 'phase' in (data as Payment);
}

/** `Preview`, `Confirmed`, `Waiting for the owner`, … */
export function statusWord({ status, phase }: Payment): string {
  // The preview of a speed-up or a cancellation carries the status of the request that it is about.
  if (phase === 'preview' && status !== 'refused') return 'Preview';
  return status ? statusWords[status] : 'Unknown';
}

/** `45 s`, `12 min`, `3 h`, `2 days` */
function duration(seconds: number): string {
  if (seconds < 90) return `${seconds < 1 ? Number(seconds.toFixed(2)) : Math.round(seconds)} s`;
  if (seconds < 90 * 60) return `${Math.round(seconds / 60)} min`;
  return seconds < 48 * 3600 ? `${Math.round(seconds / 3600)} h` : `${Math.round(seconds / 86_400)} days`;
}

export const timeUntil = (iso: string): string => duration(Math.max(0, Date.parse(iso) - Date.now()) / 1000);

/** Three significant digits of a fee, marked `~` when that is not all of it. Amounts that move are never cut. */
export function roughly(decimal: string): string {
  const cut = /^(0\.0*\d{3}|[1-9]\d*\.\d{4})\d+$/.exec(decimal)?.[1];
  return cut ? `~${cut}` : decimal;
}

export function describeBudgetLeft({ asset, today, total }: BudgetLeft): string {
  return `${today} ${asset} today, ${total} in total`;
}

const dollars = (usd?: string): string => (usd === undefined ? '' : usd === '0.00' ? ' (under $0.01)' : ` ($${usd})`);
const percent = (bps: number): string => `${bps / 100}%`;

function feeOf({ fee, fee_max, fee_token = '', fee_usd, phase, status }: Payment): string | undefined {
  if (fee === undefined) return undefined;
  const undecided = phase === 'preview' || status === 'awaiting_approval';
  const most = undecided && fee_max ? `, at most ${roughly(fee_max)}` : '';
  return `${roughly(fee)} ${fee_token}${dollars(fee_usd)}${most}`;
}

function healthOf({ health_factor: now, health_factor_after: after }: Payment): string | undefined {
  if (after === undefined || (after === null && !now)) return undefined;
  return now === undefined ? (after ?? 'no debt') : `${now ?? 'no debt'} → ${after ?? 'no debt'}`;
}

function typicalOf({ typical_approval_seconds: asked, typical_automatic_seconds: unasked }: Payment): string {
  const took = (what: string, seconds?: number | null): string[] =>
    typeof seconds === 'number' ? [`${duration(seconds)} ${what}`] : [];
  return [...took('with approval', asked), ...took('without', unasked)].join(', ');
}

/** The facts under a payment's headline. */
export function paymentRows(payment: Payment): Row[] {
  const { buy_token: bought, token, transactions = [], steps = [] } = payment;
  const preview = payment.phase === 'preview';
  const waiting = payment.status === 'awaiting_approval';
  const namesChain = payment.description.includes(` on ${payment.chain}`);
  const differs = (amount?: string): boolean => amount !== undefined && amount !== payment.amount;
  const rows: [string, string | false | undefined][] = [
    ['From', payment.from && `${payment.from} (${payment.account}${namesChain ? '' : `, on ${payment.chain}`})`],
    ['To', payment.to && !payment.description.includes(payment.to) && payment.to],
    ['URL', payment.url],
    ['Worth', payment.amount_usd && `$${payment.amount_usd}`],
    ['Memo', payment.memo],
    ['Route', payment.route],
    ['Expected', !payment.received && payment.expected_out && `${payment.expected_out} ${bought}`],
    ['At least', payment.min_out && `${payment.min_out} ${bought} (${percent(payment.slippage_bps ?? 0)} slippage)`],
    ['Impact', preview && payment.price_impact_bps !== undefined && percent(payment.price_impact_bps)],
    ['Debited', differs(payment.debited) && `${payment.debited} ${token}`],
    ['Received', (bought ? payment.received : differs(payment.received)) && `${payment.received} ${bought ?? token}`],
    ['Health', healthOf(payment)],
    ['Steps', steps.length > 1 && steps.join(', then ')],
    ['Fee', feeOf(payment)],
    ['Leaves', payment.budget_left && describeBudgetLeft(payment.budget_left)],
    ['Request', payment.request_id],
    ['Replay', payment.outcome === 'replayed_idempotent' && 'this id was used before; nothing new was sent'],
    [
      'Authority',
      payment.authority && (payment.authority === 'owner' ? 'the owner, outside the policy' : 'aave protect'),
    ],
    ...(transactions.length > 1
      ? transactions.map(
          ({ step, status, tx_hash = '' }): Row => [
            'Tx',
            `${tx_hash} (${step}${status === 'confirmed' ? '' : `, ${status}`})`,
          ],
        )
      : [['Tx', payment.tx_hash] as Row]),
    ['Block', payment.block_number !== undefined && `${payment.block_number}`],
    ['Explorer', payment.explorer_url],
    ['Approval', preview && payment.needs_approval && 'the owner will be asked first'],
    ...(preview || waiting ? (payment.approval_reasons ?? []) : []).map((reason): Row => ['Because', reason]),
    ['Expires', waiting && payment.expires_at && `in ${timeUntil(payment.expires_at)}`],
    ['Usually', typicalOf(payment)],
    ['Owner', waiting && payment.owner_command],
    ...(payment.warnings ?? []).map((warning): Row => ['Warning', warning]),
  ];
  return rows.flatMap(([label, value]): Row[] => (value ? [[label, line(value)]] : []));
}

/** The facts that a failure's message has not already given. */
export function rowsBeside(payment: Payment, message = ''): Row[] {
  const isRepeated = ([label, value]: Row): boolean =>
    label === 'Usually'
      ? message.includes('typically')
      : (label === 'Because' || label === 'Owner') && message.includes(value);
  return paymentRows(payment).filter((row) => !isRepeated(row));
}

export function alignRows(rows: Row[], mark: (padded: string, row: Row) => string = (padded) => padded): string[] {
  const width = Math.max(...rows.map(([label]) => label.length));
  return rows.map((row) => `  ${mark(row[0].padEnd(width), row)}  ${row[1]}`);
}

/** One line: `Confirmed: Send 1.5 USDC to …`. */
export const paymentHeadline = (payment: Payment): string => `${statusWord(payment)}: ${line(payment.description)}`;
