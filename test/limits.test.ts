import { writeFileSync } from 'node:fs';
import { expect } from 'vitest';
import { budgetOf, scenario, usdc } from './support/scenario.ts';
import { limits, newAddress } from './support/wallet.ts';

scenario(
  'a payment over a limit makes no RPC call, and is in the ledger with its reason',
  { rules: { assets: { USDC: limits(5, 8, 10) } } },
  async (wallet) => {
    const reasons = [];
    for (const amount of [6, 9, 11]) reasons.push((await wallet.write('send', usdc(amount))).reason);
    reasons.push((await wallet.write('send', usdc(1, { to: newAddress() }))).reason);
    expect(reasons).toEqual([
      'per-payment-exceeded',
      'per-day-exceeded',
      'total-exceeded',
      'recipient-not-in-allowlist',
    ]);
    expect(wallet.proxy.calls).toEqual([]);
    await wallet.restart();
    const { json } = await wallet.cli(['ledger', '--json']);
    expect(json.data.requests.map(({ status, reason }) => [status, reason])).toEqual(
      reasons.toReversed().map((reason) => ['refused', reason]),
    );
    expect((await wallet.write('send', { to: '@alice', max: true, token: 'USDC' })).reason).toBe('total-exceeded');
  },
);

scenario(
  'a limit outlasts a restart, and the chain alone cannot renew it',
  { rules: { assets: { USDC: limits(10, 10, 100) } } },
  async (wallet, chain) => {
    await wallet.write('send', usdc(6, { request_id: 'a' }));
    await wallet.restart();
    expect((await wallet.write('send', usdc('6.5'))).reason).toBe('per-day-exceeded');
    await wallet.settled('a');
    await wallet.restart();
    await chain.warp(2 * 86_400);
    expect((await wallet.write('send', usdc(6))).reason).toBe('per-day-exceeded');
    expect(await budgetOf(wallet, 'USDC')).toMatchObject({
      left_today: '4',
      left_total: '94',
      frees_at: expect.any(String),
    });
  },
);

scenario(
  'a day passes only when both clocks say so',
  { rules: { assets: { USDC: limits(6, 10, 13) } } },
  async (wallet, chain) => {
    await wallet.write('send', usdc(6, { request_id: 'a' }));
    await wallet.settled('a');
    await wallet.kill();
    await wallet.unlock({}, [
      '--import',
      'data:text/javascript,const now = Date.now; Date.now = () => now() + 25 * 3600e3',
    ]);
    expect((await wallet.write('send', usdc(6))).reason).toBe('per-day-exceeded');
    await chain.warp(25 * 3600);
    expect((await wallet.write('send', usdc(6))).ok).toBe(true);
    expect((await wallet.write('send', usdc(2))).reason).toBe('total-exceeded');
  },
);

scenario('blocked payees, unlisted assets and a fee of 10,000 gwei are refused', {}, async (wallet, chain) => {
  await wallet.setPolicy({
    blocked: [wallet.bob],
    recipients: { alice: wallet.alice },
    unknownRecipients: 'allow',
    chains: { sandbox: { assets: { USDC: limits(5) }, fees: limits('0.01') } },
  });
  expect((await wallet.write('send', usdc(1, { to: wallet.bob }))).reason).toBe('recipient-blocked');
  expect((await wallet.write('send', { to: '@alice', amount: '1' })).reason).toBe('asset-not-in-policy');
  wallet.proxy.onCall(() => ({ result: `0x${(10n ** 13n).toString(16)}` }), { methods: ['eth_maxPriorityFeePerGas'] });
  expect((await wallet.write('send', usdc(1))).reason).toMatch(/^fee-limit-exceeded/);
  expect(await chain.nonceOf(wallet.address, 'pending')).toBe(0);
});

scenario('with no policy nothing moves but what the owner sends past it', { policy: null }, async (wallet, chain) => {
  writeFileSync(wallet.files.policy, wallet.policyText());
  const input = usdc(1, { to: wallet.alice, broadcast: true, request_id: 'a' });
  expect((await wallet.call('send', input)).reason).toBe('no-policy-configured');
  expect((await wallet.owner('send', input)).reason).toBe('no-policy-configured');
  expect((await wallet.owner('send', input, { policy_bypass: true, passphrase: undefined })).error).toBe(
    'tty_required',
  );
  expect((await wallet.owner('send', input, { policy_bypass: true, passphrase: 'a wrong guess' })).reason).toBe(
    'wrong-passphrase',
  );
  expect(await chain.nonceOf(wallet.address, 'pending')).toBe(0);

  await wallet.call('freeze');
  expect((await wallet.owner('send', input, { policy_bypass: true })).data).toMatchObject({
    status: 'confirmed',
    authority: 'owner',
  });
  await wallet.setPolicy();
  await wallet.settled('a');
  for (const asset of ['USDC', 'fees'])
    expect(await budgetOf(wallet, asset)).toMatchObject({ spent_total: '0', held: '0' });
});

scenario(
  'a flood of refusals is counted in few rows, and the ledger filters and pages',
  { rules: { assets: { USDC: limits(5) } } },
  async (wallet) => {
    await wallet.write('send', usdc(1, { request_id: 'paid' }));
    for (let n = 0; n < 3; n++) await wallet.write('send', usdc(6, { request_id: 'same' }));
    expect((await wallet.call('payment_status', { id: 'same' })).data).toMatchObject({ status: 'refused', count: 3 });
    for (let n = 0; n < 400; n++) await wallet.write('send', usdc(7 + n));
    const rows = [];
    for (let before: number | null | undefined; before !== null; ) {
      const { data } = await wallet.call('ledger', { status: 'refused', limit: 200, before });
      rows.push(...data.requests);
      before = data.next;
    }
    expect(rows.length).toBeLessThan(320);
    expect(rows.reduce((all, { count = 1 }) => all + count, 0)).toBe(403);
    expect(
      (await wallet.call('ledger', { status: 'confirmed', token: 'usdc' })).data.requests.map(
        ({ request_id }) => request_id,
      ),
    ).toEqual(['paid']);
    expect((await wallet.owner('audit_verify')).ok).toBe(true);
  },
);
