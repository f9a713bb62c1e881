/** The reference issuer in Python, and variants of it, against `verify` and a whole stack. */
import { type ChildProcess, execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { parseAccounts } from '@legato/cli/accounts/file';
import { verifyAccount } from '@legato/cli/verify/account';
import { SessionStatus } from '@legato/client';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { backOffice, outlast } from './back-office.ts';
import { about, eur, startHarness, until } from './harness.ts';

const CARD = { number: '6035710000000001', pin: '1234' };
const hasPython = spawnSync('python3', ['-c', 'import grpc_tools']).status === 0;
/** The account as the manual has it. */
const { acme } = JSON.parse(/```json\n(.*?)```/s.exec(readFileSync('docs/outside-issuers.md', 'utf8'))![1]!);

describe.skipIf(!hasPython && !process.env.CI)('an outside issuer', () => {
  const children: ChildProcess[] = [];
  let dir: string;

  beforeAll(() => {
    dir = mkdtempSync(join(tmpdir(), 'legato-issuer-'));
    const options = ['-I', 'proto', `--python_out=${dir}`, `--grpc_python_out=${dir}`];
    execFileSync('python3', ['-m', 'grpc_tools.protoc', ...options, 'legato/issuer/v1/issuer_service.proto']);
  });
  afterAll(() => {
    for (const child of children) child.kill();
    rmSync(dir, { recursive: true });
  });

  async function start(variant?: string, more = {}) {
    const program = variant ? ['test/e2e/issuer_variants.py', variant] : ['examples/issuer.py'];
    const child = spawn('python3', ['-B', ...program, '0', `${CARD.number}:${CARD.pin}:50000:EUR`], {
      env: { ...process.env, PYTHONPATH: `${dir}:examples`, ISSUER_TOKEN: acme.settings.token },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    children.push(child);
    const [line] = await once(createInterface(child.stdout), 'line');
    return { ...acme, settings: { ...acme.settings, baseUrl: line.split(' ').at(-1), ...more } };
  }

  const verify = (account: object) =>
    verifyAccount(parseAccounts(JSON.stringify({ account }), 'The test')[0]!, { giftCard: CARD, waitMs: 1000 });

  it('passes every check that can be made from outside', async () => {
    const { ok, checks, leftOver } = await verify(await start());
    expect(checks.filter(({ result }) => result !== 'held').map(({ id }) => id)).toEqual(['units']);
    expect(checks.map(({ id }) => id)).toEqual(
      expect.arrayContaining(['payment_key', 'refund_key', 'refund_cap', 'reversal', 'look_up', 'listing']),
    );
    expect({ ok, leftOver }).toEqual({ ok: true, leftOver: [] });
  });

  it.for([
    ['IgnoresKeys', 'payment_key', /Sent again under its key, the debit of 12.34 EUR was made twice/],
    ['IgnoresKeys', 'refund_key', /Sent again under its key, the refund of 3.70 EUR was made twice/],
    ['CreditsTwice', 'refund', /balance is down by 4.94 EUR, not by 8.64 EUR/],
  ] as const)('fails the variant %s at %s', async ([variant, id, reason]) => {
    const { ok, checks } = await verify(await start(variant));
    expect(ok).toBe(false);
    expect(checks.find((check) => check.id === id)).toMatchObject({
      result: 'failed',
      detail: expect.stringMatching(reason),
    });
  });

  it('gets no card unless it is a test system and takes the token', async () => {
    const account = await start('Live');
    const changed = (more: object) => ({ ...account, settings: { ...account.settings, ...more } });
    await expect(verify(account)).rejects.toThrow('issuer_lacks_test_mode');
    await expect(verify(changed({ token: 'another' }))).rejects.toThrow('grpc_unauthenticated');
    expect(() => verify(changed({ testMode: false }))).toThrow('settings.testMode is not true');
    expect(() => verify(changed({ baseUrl: 'http://issuer.invalid:7500' }))).toThrow('must be an https URL');
  });

  it('takes a payment and a refund through lost and empty replies', async () => {
    const account = {
      ...(await start('LosesReplies')),
      timing: { retryDelayMs: 20, maxDelayMs: 100, pollMs: 100, lagMs: 500 },
    };
    const accountsFile = join(dir, 'issuers.json');
    writeFileSync(accountsFile, JSON.stringify({ acme: account }));
    const legato = await startHarness({ accountsFile });
    try {
      const giftCard = { provider: 'acme', ...CARD };
      const balance = async () => (await legato.merchant.checkGiftCard({ giftCard })).balance;
      const session = await legato.reaches(await legato.pay({ giftCards: [giftCard] }), SessionStatus.COMPLETED);
      expect(await balance()).toEqual(eur(40_000));

      await legato.merchant.refundSession({ ...about(session), amount: eur(2500) });
      await until('the refund has succeeded', async () => {
        const now = (await legato.merchant.getSession({ sessionId: session.id })).session;
        return now?.refunded?.minorUnits === 2500n;
      });
      expect(await balance()).toEqual(eur(42_500));

      await outlast(500);
      const office = backOffice(legato);
      const { accounts } = await office.reconcile({ provider: 'acme' });
      expect(accounts).toMatchObject([{ listed: 2, error: '' }]);
      expect(await office.cases()).toEqual([]);
    } finally {
      await legato.stop();
    }
  });
});
