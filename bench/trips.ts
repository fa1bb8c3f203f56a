import type { Chain } from '../test/support/chain.ts';
import { until } from '../test/support/until.ts';
import type { Wallet } from '../test/support/wallet.ts';

/** Waits until the keeper has nothing to watch. */
export async function quiet(wallet: Wallet, chain: Chain) {
  await chain.mine(3);
  await until(async () => (await wallet.call('policy_show')).data.budgets.every(({ held }) => held === '0'));
}

/** The keeper's watch runs beside a request and holds nothing up. Its looks start with the head alone. */
const isWatch = ({ calls }) =>
  calls[0].method === 'eth_getBlockByNumber' && calls.some(({ method }) => method === 'eth_getTransactionReceipt');

/** The sequential round trips of one piece of work. */
export async function tripsOf({ proxy }: Wallet, work: () => Promise<unknown>) {
  proxy.setDelay(50);
  proxy.reset();
  await work();
  return proxy.roundTrips((exchange) => !isWatch(exchange));
}

export async function quietTrips(wallet: Wallet, chain: Chain, work: () => Promise<unknown>) {
  await quiet(wallet, chain);
  return tripsOf(wallet, work);
}
