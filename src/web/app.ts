import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Context, Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { getCookie, setCookie } from 'hono/cookie';
import { failed, succeeded } from '../catalog/envelope.ts';
import { checkInput } from '../catalog/fields.ts';
import { invalid, isLeashError } from '../money/errors.ts';
import { lookUp } from '../money/text.ts';
import { actions, type Services } from './actions.ts';
import { guard, refuse } from './guard.ts';
import type { Login, Logins } from './logins.ts';
import { keyHeader } from './messages.ts';

const maxBodyBytes = 64 * 1024;

const files = [
  ['/', 'index.html', 'text/html'],
  ['/page.js', 'page.js', 'text/javascript'],
  ['/page.css', 'page.css', 'text/css'],
  ['/icon.svg', 'icon.svg', 'image/svg+xml'],
] as const;

function bodyOf(context: Context): Promise<unknown> {
  return context.req.json().catch(() => {
    throw invalid('bad-json', 'The body is not JSON.');
  });
}

export function createApp(port: number, logins: Logins, services: Services) {
  const app = new Hono<{ Variables: { login: Login } }>();
  // Named by port, so that the sandbox's console and the real one do not sign each other out.
  const cookieName = `leash-${port}`;
  const freshLink = 'Run `leash web` for a fresh link.';

  app.use(guard(port));
  app.use(bodyLimit({ maxSize: maxBodyBytes, onError: (c) => refuse(c, 413, 'too-large', 'That is too long.') }));

  for (const [path, name, type] of files) {
    const content = readFileSync(join(__dirname, 'web', name), 'utf8');
    app.get(path, (context) => context.body(content, 200, { 'content-type': `${type}; charset=utf-8` }));
  }

  app.post('/login', async (context) => {
    const fields = { token: { type: 'text', required: true, secret: true, description: "The link's token." } } as const;
    const login = logins.redeem(checkInput(fields, await bodyOf(context)).token);
    if (!login) return refuse(context, 401, 'link-used', `This link was already used, or has expired. ${freshLink}`);
    setCookie(context, cookieName, login.cookie, { httpOnly: true, sameSite: 'Strict', path: '/api' });
    return context.json(succeeded('login', { key: login.key }));
  });

  app.use('/api/*', async (context, next) => {
    const login = logins.find(getCookie(context, cookieName), context.req.header(keyHeader));
    if (!login) return refuse(context, 401, 'signed-out', `This browser is not signed in. ${freshLink}`);
    context.set('login', login);
    return next();
  });

  app.post('/api/events', (context) => {
    const stream = services.pages.open(context.var.login, (page) => {
      page.send({ type: 'welcome', sandbox: services.connection.sandbox === true });
      services.watch.greet(page);
      services.conversation.greet(page);
    });
    return context.body(stream, 200, { 'content-type': 'application/x-ndjson' });
  });

  app.post('/api/:action', async (context) => {
    const action = lookUp(actions, context.req.param('action'));
    if (!action) return context.notFound();
    const reply = await action(await bodyOf(context), { ...services, login: context.var.login });
    void services.watch.poll();
    return context.json(reply);
  });

  app.notFound((context) => refuse(context, 404, 'no-such-path', 'The console has nothing at this path.'));
  app.onError((error, context) => context.json(failed('web', error), isLeashError(error) ? 400 : 500));
  return app;
}
