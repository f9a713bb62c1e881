/** The one stack and browser that these suites share. */
import type { IssuedCard } from '@legato/cli/sandbox-control';
import type { Part, Session, Stub } from '@legato/client';
import * as explaining from '@legato/contracts/admin/explain_service';
import { type CreateKeyRequest, Role } from '@legato/contracts/admin/key_service';
import type { Page } from 'playwright-core';
import { type BackOffice, backOffice } from '../back-office.ts';
import { launch, signIn, textOf } from '../console-browser.ts';
import { type Harness, newOrder, sessionOf, startHarness, until } from '../harness.ts';
import { becomes, refund } from '../outcomes.ts';

export interface Desk extends Harness, Stub<explaining.ExplainServiceService> {
  readonly office: BackOffice;
  /** Signed in as the operator "night shift". */
  readonly page: Page;
  readonly newKey: (key: Part<CreateKeyRequest>) => Promise<string>;
  readonly windowFor: (apiKey: string) => Promise<Page>;
}

export async function openDesk(): Promise<Desk> {
  // No call times out while a test holds it back.
  const [shop, browser] = await Promise.all([startHarness({ timing: { timeoutMs: 60_000 } }), launch()]);
  const newKey: Desk['newKey'] = async (key) =>
    (await shop.keys.createKey({ name: 'night shift', role: Role.OPERATOR, ...key })).secret;
  const windowFor: Desk['windowFor'] = (apiKey) => signIn(browser, shop.stack.endpoints.console, apiKey);
  return {
    ...shop,
    ...shop.operator.service(explaining.ExplainServiceService, explaining),
    office: backOffice(shop),
    page: await windowFor(await newKey({})),
    newKey,
    windowFor,
    stop: () => browser.close().then(shop.stop),
  };
}

/** Opens the page until it has the text, and returns all that it says. */
export function shows(page: Page, path: string, text: string): Promise<string> {
  return until(`${path} shows ${text}`, async () => {
    await page.goto(path);
    const all = await textOf(page);
    return all.includes(text) && all;
  });
}

/** Leaves a screenshot in the folder that LEGATO_SCREENSHOTS names, for a person to look at. */
export async function picture(page: Page, name: string): Promise<void> {
  const dir = process.env.LEGATO_SCREENSHOTS;
  if (dir) await page.screenshot({ path: `${dir}/${name}.png`, fullPage: true });
}

/** An order that a gift card paid, and whose refund of `minorUnits` the issuer has refused for good. */
export async function owing(desk: Harness, minorUnits: number): Promise<Session> {
  const card = await desk.giftCard(10_000);
  const paid = await desk.pay({ giftCards: [card] });
  await desk.sandbox.expire(card);
  return refund(desk, paid, minorUnits);
}

interface LostDebit extends Partial<Record<'legId' | 'operationId', string>> {
  readonly card: IssuedCard;
  readonly session: Session;
  readonly reference: string;
}

/** A Titréo card has been debited with the whole order, and the reply was lost. */
export async function lostDebit(desk: Harness, minorUnits: number): Promise<LostDebit> {
  const card = await desk.sandbox.issue('titreo', minorUnits);
  await desk.sandbox.fault('titreo', 'debit', 'lose_reply');
  const amount = { minorUnits: BigInt(minorUnits), currency: 'EUR' };
  const started = await sessionOf(desk.merchant.pay({ ...newOrder(), amount, giftCards: [card] }));
  const session = await becomes(desk, started, { legs: [{ operations: [{ needsOperator: true }] }] });
  const [leg] = session.legs;
  const reference = (await desk.entries('titreo')).at(-1)?.payment ?? '';
  return { card, session, reference, legId: leg?.id, operationId: leg?.operations[0]?.id };
}
