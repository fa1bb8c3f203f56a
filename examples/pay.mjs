// Pays one invoice from a script. Try it on play money: `leash sandbox up`, then
//   LEASH_SANDBOX=1 node examples/pay.mjs
import { openWallet } from 'leash-wallet';

const wallet = openWallet();
const invoice = { to: '@alice', amount: '0.25', token: 'USDC', memo: 'Invoice 17' };

// The request id is the invoice's own, so this script can be run again after any crash and still pays once.
const paid = await wallet.send({ ...invoice, broadcast: true, request_id: 'invoice-17' });
const result = paid.ok && paid.data.status === 'pending' ? await wallet.payment_wait({ id: 'invoice-17' }) : paid;

if (result.ok) {
  console.log(`${result.data.status}: ${result.data.amount} ${result.data.token} in ${result.data.tx_hash}`);
} else {
  console.error(`${result.error}: ${result.message}`);
  process.exitCode = 1;
}
