import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium, type Page } from 'playwright-core';
import { startChain } from '../support/chain.ts';
import { startChatWallet } from '../support/chat.ts';
import { limits, passphrase, type WalletOptions } from '../support/wallet.ts';
import { startWeb } from '../support/web.ts';

export type Rig = Awaited<ReturnType<typeof startRig>>;

function findChromium(): string {
  const names = ['chromium', 'chromium-browser', 'google-chrome'];
  const onPath = (process.env.PATH ?? '').split(delimiter).flatMap((folder) => names.map((name) => join(folder, name)));
  const path = process.env.LEASH_TEST_CHROMIUM || onPath.find(existsSync);
  if (!path) throw new Error('Install Chromium, or set LEASH_TEST_CHROMIUM to its path.');
  return path;
}

/** A chain, a wallet with a scripted model, its console, and Chromium. USDC above 5 waits for the owner. */
export async function startRig(options: WalletOptions = {}) {
  const args = [
    '--disable-gpu',
    '--disable-quic',
    '--disable-background-networking',
    '--disable-component-update',
    '--disable-sync',
  ];
  const browser = await chromium.launch({ executablePath: findChromium(), args });
  const chain = await startChain();
  const rules = { assets: { USDC: { ...limits(50, 200, 1000), askAbove: 5 } } };
  const wallet = await startChatWallet(chain, { rules, ...options });
  const web = await startWeb(wallet.env);
  return {
    chain,
    wallet,
    web,
    /** A browser that has never seen the console, at `url` or a fresh link. */
    async open(url?: string, settings = {}) {
      const page = await (await browser.newContext({ viewport: { width: 1280, height: 900 }, ...settings })).newPage();
      await page.goto(url ?? (await web.freshLink()));
      return page;
    },
    closePages: () => Promise.all(browser.contexts().map((context) => context.close())),
    async stop() {
      await browser.close();
      await web.stop();
      await wallet.close();
      await chain.stop();
    },
  };
}

export const press = (page: Page, name: string) => page.getByRole('button', { name, exact: true }).last().click();

export const see = (page: Page, text: string | RegExp) =>
  page.getByText(text).filter({ visible: true }).first().waitFor();

export async function givePassphrase(page: Page, typed = passphrase) {
  await page.getByLabel('Passphrase').fill(typed);
  await page.keyboard.press('Enter');
}

export async function say(page: Page, text: string) {
  await page.getByLabel('Message').fill(text);
  await press(page, 'Send');
}
