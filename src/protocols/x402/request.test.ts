import { expect, test } from 'vitest';
import { isPrivate, parseRequest, shownUrl } from './request.ts';

const url = 'https://api.example.com/a';

test.each([
  ['HTTPS://API.Example.COM:443/a#part', url],
  [` ${url} `, url],
  ['https://api.example.com./a', 'https://api.example.com./a'],
  [`${url}?key=secret`, `${url}?…`],
])('%s is %s', (typed, shown) => expect(shownUrl(parseRequest({ url: typed }))).toBe(shown));

test.each([
  'api.example.com',
  'file:///etc/hosts',
  'https:api.example.com',
  'https://user:secret@api.example.com',
  'https://api.example.com\\@secret.example',
  'https://api.exam\tple.com',
  `${url}\r\nsecret: 1`,
])('%j is refused without being quoted', (typed) => {
  expect(() => parseRequest({ url: typed })).toThrow(/^(?!.*secret).*URL/);
});

test.each([
  'secret',
  'A: secret\n',
  'A: secret€',
  'A B: secret',
  'HOST: secret',
  'X_Payment: secret',
  'Payment-Signature: secret',
  'Transfer-Encoding: secret',
  'Proxy-Authorization: secret',
  'X-HTTP-Method-Override: secret',
  'accept: secret',
])('the header %j is refused without being quoted', (header) => {
  expect(() => parseRequest({ url, headers: ['Accept: */*', header] })).toThrow(/^Header 2 (?!.*secret)/);
});

test('plain HTTP is for loopback alone', () => {
  const allowed = (hosts: string[]) => hosts.filter((host) => isPrivate(new URL(`http://${host}`)));
  expect(allowed(['localhost', '127.0.0.1:80', '[::1]'])).toHaveLength(3);
  expect(allowed(['api.example.com', '127.0.0.1.example.com', 'localhost.example.com'])).toEqual([]);
});
