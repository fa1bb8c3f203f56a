// What a node or a contract sends is outside data: it is read rightly or refused, and never guessed at.
import { once } from 'node:events';
import { createServer } from 'node:http';
import fc from 'fast-check';
import { encodeErrorResult, getAddress, parseAbi } from 'viem/utils';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { Endpoint } from './endpoint.ts';
import { moved, movements, transferTopic, word } from './erc20.ts';
import { NodeError } from './node-error.ts';
import { parseLogs, parseReceipt, quantity, readBalance, readBlock, readNonce, toHex } from './reads.ts';
import { revertString, runCall, trace } from './simulate.ts';

const holds = (...property) => fc.assert(fc.asyncProperty(...property), { seed: 7, numRuns: 300 });
const bytes = (minLength, maxLength = minLength) =>
  fc.uint8Array({ minLength, maxLength }).map((array) => `0x${Buffer.from(array).toString('hex')}`);
const [address, hash] = [bytes(20), bytes(32)];
const amount = fc.bigInt(0n, 2n ** 256n - 1n);
const nearMisses = [null, '', '0x', '0xg', '0x1 ', '12', 0, 1, true, [], {}, [null], ['0x1'], `0x${'f'.repeat(64)}`];
const junk = fc.oneof(fc.constantFrom(undefined, { toString: 1 }, ...nearMisses), fc.jsonValue({ maxDepth: 2 }));
const isHex = (value) => typeof value === 'string' && /^0x[0-9a-f]*$/.test(value);
const answering = (answer) => ({ chain: { name: 'test' }, read: async () => answer });
const wallet = getAddress(`0x${'ab'.repeat(20)}`);

/** A sound value with one field, at any depth, replaced by junk. */
const damaged = (sound) =>
  fc.tuple(sound, fc.array(fc.nat(), { minLength: 1, maxLength: 5 }), junk).map(function damage([value, path, bad]) {
    const keys = typeof value === 'object' ? Object.keys(value) : [];
    if (path.length === 0 || keys.length === 0) return bad;
    const key = keys[path[0] % keys.length];
    return Object.assign(structuredClone(value), { [key]: damage([value[key], path.slice(1), bad]) });
  });

/** The result, or nothing if it was refused as the endpoint's fault. Any other error fails the test. */
async function unlessRefused(read) {
  try {
    return await read();
  } catch (thrown) {
    if (thrown.error !== 'rpc_error') throw thrown;
  }
}

const log = fc.record({ address, topics: fc.array(hash, { maxLength: 4 }), data: bytes(0, 64) });
const count = fc.nat().map(toHex);
const status = fc.constantFrom('0x0', '0x1');
const logs = fc.array(log, { minLength: 1, maxLength: 2 });
const txHash = `0x${'11'.repeat(32)}`;
const receipt = fc.record({
  ...{ transactionHash: fc.constant(txHash), blockHash: hash, blockNumber: count },
  ...{ status, gasUsed: count, effectiveGasPrice: count, logs },
});
const block = fc.record({ hash, number: count, timestamp: count, transactions: fc.array(hash, { maxLength: 2 }) });
const wellFormed = ({ topics, data }) => topics.every(isHex) && isHex(data);

test('a quantity is its hex value, and nothing else is a quantity', async () => {
  await holds(amount, async (value) => quantity(toHex(value), 'test') === value);
  await holds(junk, async (value) => {
    const coin = { address: '0xEeeeeEeeeEeEeeEeEeEeeEEEeeeeEeeeeeeeEEeE' };
    for (const token of [coin, { address: wallet }]) {
      const balance = await readBalance(answering(value), token, wallet).catch(
        ({ error }) => void expect(error).toBeDefined(),
      );
      if (balance !== undefined) expect(value).toMatch(/^0x[0-9a-f]+$/i);
    }
    const nonce = await unlessRefused(() => readNonce(answering(value), wallet));
    expect(nonce === undefined || Number.isSafeInteger(nonce)).toBe(true);
  });
});

test('a sound receipt is read exactly', () =>
  holds(receipt, async (raw) => {
    expect(parseReceipt(raw, txHash)).toMatchObject({
      block: Number(raw.blockNumber),
      ok: raw.status === '0x1',
      gasUsed: BigInt(raw.gasUsed),
      logs: raw.logs.map((one) => ({ ...one, address: getAddress(one.address) })),
    });
  }));

test('a damaged receipt never gives a verdict that it does not state', () =>
  holds(damaged(receipt), async (raw) => {
    const read = await unlessRefused(() => parseReceipt(raw, txHash));
    if (!read) return;
    expect([raw.status, raw.transactionHash]).toEqual([read.ok ? '0x1' : '0x0', txHash]);
    expect(Number.isSafeInteger(read.block) && read.logs.every(wellFormed)).toBe(true);
  }));

test('a damaged block is never taken for one without our transaction', () =>
  holds(fc.oneof(block, damaged(block)), async (raw) => {
    const read = await unlessRefused(() => readBlock(answering(raw), 'latest'));
    if (!read) return;
    expect(read.transactions).toEqual(raw.transactions);
    expect(read.transactions.every(isHex)).toBe(true);
    expect([read.number, read.timeMs].every(Number.isSafeInteger)).toBe(true);
  }));

test('logs show what moved, in whichever case the node writes hex', () =>
  holds(address, address, amount, fc.boolean(), async (token, to, value, upper) => {
    const written = (digits) => `0x${upper ? digits.toUpperCase() : digits}`;
    const topics = [transferTopic.slice(2), word(wallet), word(to)].map(written);
    const read = parseLogs([{ address: token, topics, data: written(word(value)) }]);
    expect(moved(read, getAddress(token), 'from', wallet)).toBe(value);
  }));

test('a damaged simulation is refused, and never passes for one in which nothing moved', () => {
  const transfer = log.map((one) => ({ ...one, topics: [transferTopic, ...one.topics] }));
  const call = fc.record({ status, returnData: bytes(0, 40), gasUsed: count, logs: fc.tuple(transfer) });
  return holds(damaged(fc.tuple(call)), async (calls) => {
    const [read] =
      (await unlessRefused(() => trace(answering([{ calls }]), wallet, [{ to: wallet, data: '0x' }]))) ?? [];
    if (!read) return;
    expect(calls[0].status).toBe(read.ok ? '0x1' : '0x0');
    expect(isHex(read.output) && read.logs.every(wellFormed)).toBe(true);
    if (read.ok) expect(read.logs.length).toBe((calls[0].logs ?? []).length);
    movements(read.logs);
  });
});

test('what a call returned is hex, or the call has no result', () =>
  holds(junk, async (answer) => {
    const read = await unlessRefused(() => runCall(answering(answer), wallet, { to: wallet, data: '0x' }));
    expect(!read || isHex(read.output)).toBe(true);
  }));

test('a revert string is one short inert line, however it is cut or filled', () => {
  const abi = parseAbi(['error Error(string)']);
  return holds(fc.string({ unit: 'binary', maxLength: 300 }), fc.nat(900), bytes(0, 128), async (text, cut, noise) => {
    const whole = encodeErrorResult({ abi, args: [`a\u001b[2J\n${text}`] });
    expect(revertString(whole)).toMatch(/^a /);
    for (const output of [whole, whole.slice(0, cut), whole.slice(0, 10) + noise.slice(2)]) {
      const shown = revertString(output) ?? '';
      expect(shown.length <= 120 && !/\p{Cc}/u.test(shown)).toBe(true);
    }
  });
});

test("a node's error keeps none of its words", () =>
  holds(damaged(fc.constant({ code: 3, message: 'at /SECRET', data: { data: 'SECRET 0x12' } })), async (answer) => {
    const error = new NodeError('eth_call', answer);
    expect(`${error.stack} ${JSON.stringify(error)}`).not.toContain('SECRET');
    expect(error.revertData).toMatch(/^0x[0-9a-f]*$/i);
  }));

describe('an endpoint', () => {
  let body = '';
  const server = createServer((request, response) => request.resume().on('end', () => response.end(body)));
  beforeAll(() => once(server.listen(0, '127.0.0.1'), 'listening'));
  afterAll(() => server.close().closeAllConnections());
  const calls = ['eth_chainId', 'eth_getBalance', 'eth_getTransactionCount'].map((method) => ({ method, params: [] }));
  const sound = ['0x1', '0xaa', '0xbb'].map((result, id) => ({ id, result }));
  const ask = (reply) => {
    body = JSON.stringify(reply) ?? '';
    return new Endpoint(`http://127.0.0.1:${server.address().port}`, 1).ask(calls, 30_000);
  };

  test('matches answers to calls by id, in any order', () =>
    holds(fc.shuffledSubarray(sound, { minLength: 3 }), async (reply) => {
      expect(await ask(reply)).toEqual(sound.map(({ result }) => ({ result })));
    }));

  test('gives each call its own result or none, whatever comes back', () => {
    const failing = fc.constant([sound[0], { id: 1, error: { code: 3, message: 'no' } }, sound[2]]);
    return holds(fc.oneof(junk, damaged(fc.constant(sound)), damaged(failing)), async (reply) => {
      const answers = await ask(reply);
      expect(answers).toHaveLength(3);
      for (const [id, answer] of answers.entries()) {
        const own = [reply].flat().filter((one) => one?.id === id);
        if ('result' in answer)
          expect(own.map(({ result }) => JSON.stringify(result))).toEqual([JSON.stringify(answer.result)]);
      }
    });
  });
});
