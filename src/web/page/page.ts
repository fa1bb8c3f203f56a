import type { Push } from '../messages.ts';
import { listen, signIn } from './api.ts';
import { chatElement, showChat } from './chat.ts';
import { consoleElement, controls, showHoldings, showWallet } from './console.ts';
import { h, part } from './dom.ts';
import { type IconName, icon } from './icons.ts';
import { forgetPassphrase } from './passphrase.ts';
import { tabs } from './tabs.ts';
import { showSaid, showTranscript } from './transcript.ts';
import { sentence, toasts } from './widgets.ts';

const retryMs = 1500;

/** Stands in for the whole console whenever its figures could be out of date. */
const curtain = part(
  h('div', { class: 'curtain', role: 'status' }),
  ([name, title, text]: [IconName, string, string]) => [icon(name), h('h2', {}, title), h('p', {}, sentence(text))],
);

function drawCurtain(name: IconName, title: string, text: string): void {
  // Whatever answers next on this port may be another program, or another wallet.
  forgetPassphrase();
  for (const dialog of document.querySelectorAll('dialog')) dialog.close();
  controls.show(undefined);
  curtain.show([name, title, text]);
  document.body.dataset.state = 'curtain';
  document.title = 'Leash';
}

function onPush(push: Push): void {
  if (push.type === 'welcome') document.body.classList.toggle('sandbox', push.sandbox);
  if (push.type === 'chat') showChat(push.state);
  if (push.type === 'transcript') showTranscript(push.entries);
  if (push.type === 'said') showSaid(push.entry);
  if (push.type === 'holdings') showHoldings(push.accounts);
  if (push.type === 'wallet') {
    document.body.dataset.state = 'live';
    showWallet(push);
  }
  if (push.type === 'unavailable') {
    const title = push.locked ? 'The wallet is locked' : 'The wallet does not answer';
    drawCurtain('lock', title, `${push.message.replace(`${title}. `, '')} This page then carries on by itself.`);
  }
}

function nextEvent(...names: (keyof WindowEventMap)[]): Promise<unknown> {
  return Promise.race(names.map((name) => new Promise((resolve) => addEventListener(name, resolve, { once: true }))));
}

async function stayLive(): Promise<never> {
  const linkProblem = await signIn();
  for (;;) {
    const end = await listen(onPush);
    if (end === 'signed-out') {
      drawCurtain('link', 'You need a fresh link', linkProblem ?? 'Run `leash web` and open the link that it prints.');
      // Another tab may sign this browser in.
      await nextEvent('storage');
    } else if (end === 'paused') {
      drawCurtain('clock', 'Paused', 'The console is open in several other tabs. Click here to carry on.');
      await nextEvent('focus', 'click', 'keydown');
    } else {
      drawCurtain('warning', 'The console has stopped', 'Run `leash web` and open the link that it prints.');
      await new Promise((resolve) => setTimeout(resolve, retryMs));
    }
  }
}

// Pasting a fresh link into this tab changes only what follows the `#`, which loads nothing by itself.
addEventListener('hashchange', () => location.reload());
const brand = h('h1', {}, h('img', { src: '/icon.svg', alt: '' }), 'Leash');
document.body.append(
  h('header', 'top', brand, tabs(), controls.element),
  curtain.element,
  consoleElement,
  chatElement,
  toasts,
);
showHoldings();
void stayLive();
