/** Chromium, for the console's tests. */
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { type Browser, type BrowserContextOptions, chromium, type Page } from 'playwright-core';

export const CHROMIUM = (process.env.PATH ?? '')
  .split(delimiter)
  .map((dir) => join(dir, 'chromium'))
  .find((path) => existsSync(path));

export function launch(): Promise<Browser> {
  return chromium.launch({ executablePath: CHROMIUM, args: ['--disable-gpu', '--disable-quic'] });
}

/** A window with cookies of its own, in which the key has been typed. */
export async function signIn(
  browser: Browser,
  baseURL: string,
  key: string,
  options?: BrowserContextOptions,
): Promise<Page> {
  const page = await browser.newPage({ baseURL, ...options });
  page.setDefaultTimeout(15_000);
  await page.goto('/');
  await page.getByLabel('Operator or viewer key').fill(key);
  await press(page, 'Sign in');
  return page;
}

/** Clicks a button or a link, and waits for the page that it leads to. */
export async function press(page: Page, name: string): Promise<void> {
  const target = page.getByRole('button', { name }).or(page.getByRole('link', { name }));
  await Promise.all([page.waitForEvent('load'), target.click()]);
}

export const textOf = (page: Page): Promise<string> => page.locator('main').innerText();

/** What the page's form would send. */
export async function fieldsOf(page: Page): Promise<Record<string, string>> {
  const inputs = await page.locator('input[type=hidden]').all();
  const pairs = inputs.map(async (input) => [await input.getAttribute('name'), await input.inputValue()]);
  return Object.fromEntries(await Promise.all(pairs)) as Record<string, string>;
}

/** Posts with the window's cookies, as if from the console's own page unless `origin` says otherwise. */
export async function post(
  page: Page,
  path: string,
  form: Record<string, string>,
  origin = new URL(page.url()).origin,
): Promise<number> {
  return (await page.request.post(path, { form, headers: { origin }, maxRedirects: 0 })).status();
}
