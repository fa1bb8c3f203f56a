import { expect } from 'vitest';
import { budgetOf, scenario, usdc } from './support/scenario.ts';
import { limits } from './support/wallet.ts';

const asking = { assets: { USDC: { ...limits(50, 60, 100), askAbove: 10, askAbovePerDay: 55 } } };

scenario(
  'past askAbove a request holds its amount, has no nonce, and is sent on a yes',
  { rules: asking },
  async (wallet, chain) => {
    expect((await wallet.call('send', usdc(20))).data.needs_approval).toBe(true);
    expect((await wallet.write('send', usdc(51))).error).toBe('policy_block');
    const asked = await wallet.write('send', usdc(20, { request_id: 'big' }));
    const id = asked.data.approval_id;
    expect(asked).toMatchObject({
      error: 'approval_required',
      data: {
        status: 'awaiting_approval',
        owner_command: `leash requests allow ${id}`,
        typical_approval_seconds: null,
      },
    });
    expect((await budgetOf(wallet, 'USDC')).held).toBe('20');
    expect((await wallet.write('send', usdc(1))).data.nonce).toBe(0);

    expect((await wallet.call('requests_allow', { id })).error).toBe('tty_required');
    const waiting = wallet.call('payment_wait', { id: 'big' });
    expect((await wallet.cli(['requests', 'allow', id, '--passphrase-file', wallet.passphraseFile])).code).toBe(0);
    expect((await waiting).data).toMatchObject({ status: 'confirmed', nonce: 1 });
    expect((await wallet.owner('requests_allow', { id })).error).toBe('not_found');
    expect(await chain.balanceOf(wallet.alice, 'USDC')).toBe(21_000_000n);

    await wallet.settled('big');
    const { data, message } = await wallet.write('send', usdc(11));
    expect(Math.min(data.typical_approval_seconds, data.typical_automatic_seconds)).toBeGreaterThan(0);
    expect(message).toContain('typically');
  },
);

scenario('a denial and an expiry are final, and free the hold', { rules: asking }, async (wallet, chain) => {
  const { data } = await wallet.write('send', usdc(20, { request_id: 'no' }));
  await wallet.owner('requests_deny', { id: data.approval_id });
  expect(await wallet.write('send', usdc(20, { request_id: 'no' }))).toMatchObject({
    error: 'approval_denied',
    data: { status: 'denied' },
  });

  await wallet.setPolicy({ approvalTimeout: '1s' }, asking);
  const late = await wallet.write('send', usdc(20, { request_id: 'late' }));
  expect(await wallet.call('payment_wait', { id: 'late' })).toMatchObject({
    error: 'approval_denied',
    data: { status: 'expired' },
  });
  expect((await wallet.owner('requests_allow', { id: late.data.approval_id })).error).toBe('not_found');
  expect((await budgetOf(wallet, 'USDC')).held).toBe('0');
  expect(await chain.nonceOf(wallet.address, 'pending')).toBe(0);
});

scenario('splitting a payment runs into askAbovePerDay', { rules: asking }, async (wallet) => {
  const errors = [];
  for (let n = 0; n < 6; n++) errors.push((await wallet.write('send', usdc(10))).error);
  expect(errors).toEqual([...Array(5).fill(undefined), 'approval_required']);
});

scenario(
  'a yes covers only the terms that were shown, and never a hard limit',
  { rules: asking, funds: { ETH: '1', USDC: '20' } },
  async (wallet, chain) => {
    const { data } = await wallet.write('send', { to: '@alice', max: true, token: 'USDC', request_id: 'all' });
    await chain.fund(wallet.address, { USDC: '5' });
    const again = await wallet.owner('requests_allow', { id: data.approval_id });
    expect(again).toMatchObject({ error: 'approval_required', data: { amount: '25' } });
    expect(again.data.approval_id).not.toBe(data.approval_id);

    await wallet.setPolicy({}, { assets: { USDC: limits(24) } });
    expect(await wallet.owner('requests_allow', { id: again.data.approval_id })).toMatchObject({
      error: 'policy_block',
      data: { status: 'failed' },
    });
    expect(await chain.nonceOf(wallet.address, 'pending')).toBe(0);
  },
);

scenario('a waiting request pays the address that was shown, or nobody', { rules: asking }, async (wallet, chain) => {
  const { data } = await wallet.write('send', usdc(20));
  await wallet.setPolicy({ recipients: { alice: wallet.bob } }, asking);
  expect((await wallet.owner('requests_allow', { id: data.approval_id })).reason).toBe('recipient-not-in-allowlist');
  expect(await chain.nonceOf(wallet.address, 'pending')).toBe(0);
});

scenario(
  'asking and cancelling in a loop, which costs nothing, cannot fill the disk',
  { rules: asking },
  async (wallet) => {
    let refusal: { reason: string } | undefined;
    for (let round = 0; round < 150 && !refusal; round++) {
      const reply = await wallet.write('send', usdc(20));
      if (reply.error === 'approval_required') await wallet.write('tx_cancel', { id: reply.data.request_id });
      else refusal = reply;
    }
    expect(refusal?.reason).toBe('too-many-requests');
    expect((await wallet.write('send', usdc(1))).ok).toBe(true);
  },
);
