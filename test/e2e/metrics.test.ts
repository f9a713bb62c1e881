// The alert rules and the dashboard, against what the services really export.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { SERVICE_NAMES } from '@legato/cli/services';
import { CaptureMode } from '@legato/client';
import { DAY } from '@legato/machine';
import { createLog } from '@legato/platform/log';
import { createGauges, reading } from '@legato/platform/gauges';
import { startTelemetry } from '@legato/platform/telemetry';
import { freePort } from '@legato/cli/local/ports';
import { afterAll, beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import { backOffice, outlast } from './back-office.ts';
import { about, type Harness, startHarness, VISA } from './harness.ts';
import { atStripe, pspLeg, refund } from './outcomes.ts';

const FOLDER = new URL('../../deploy/observability/', import.meta.url);
const PATIENCE = { timeout: 20_000, interval: 250 };
/** Prometheus adds these itself. */
const TARGET_LABELS = ['job', 'instance'];

const read = (path: string) => readFileSync(new URL(path, FOLDER), 'utf8');
const all = (text: string, pattern: RegExp) => [...text.matchAll(pattern)].map(([, found = '']) => found);
const promtool = (...args: string[]) => spawnSync('promtool', args, { cwd: fileURLToPath(FOLDER), encoding: 'utf8' });

const rules = read('alerts.yaml').split('- alert: ').slice(1);
const alerts = rules.map((rule) => rule.split('\n')[0]);
const dashboard: { panels: { targets?: { expr: string; legendFormat?: string }[] }[] } = JSON.parse(
  read('grafana/dashboards/legato.json'),
);
const targets = dashboard.panels.flatMap((panel) => panel.targets ?? []);
const queries = targets.map(({ expr, legendFormat = '' }) => `${expr} ${legendFormat}`);

interface Series {
  name: string;
  labels: Record<string, string>;
  value: number;
}

async function scrape(port: number): Promise<Series[]> {
  const text = await (await fetch(`http://127.0.0.1:${port}/metrics`)).text();
  return [...text.matchAll(/^(\w+)(?:\{(.*)\})? (\S+)$/gm)].map(([, name = '', labels = '', value]) => ({
    name,
    labels: Object.fromEntries([...labels.matchAll(/(\w+)="([^"]*)"/g)].map((pair) => pair.slice(1))),
    value: Number(value),
  }));
}

/** The metrics, labels and label values that a rule or a panel names, and that no series has. */
function lacking(query: string, scraped: Series[]): string[] {
  const grouped = all(query, /by \((.*?)\)/g).flatMap((list) => list.split(', '));
  const shown = all(query, /\{\{(?: \$labels\.)?(\w+)/g);
  const labels = [...grouped, ...shown].filter((label) => !TARGET_LABELS.includes(label));
  return [...query.matchAll(/(legato_\w+)(?:\{(.*?)\})?/g)].flatMap(([, name = '', matchers = '']) => {
    const own = scraped.filter((series) => series.name === name);
    if (own.length === 0) return [name];
    const values = [...matchers.matchAll(/(\w+)[!=~]+"(.*?)"/g)].flatMap(([, label = '', choices = '']) =>
      choices.split('|').map((value) => [label, value] as const),
    );
    return [
      ...labels.filter((label) => !own.every((series) => label in series.labels)),
      ...values.filter(([label, value]) => !own.some((series) => series.labels[label] === value)).map(String),
    ].map((what) => `${name}: ${what}`);
  });
}

describe.skipIf(promtool('--version').error && !process.env.CI)('with promtool', () => {
  it.each(['check config prometheus.yaml', 'test rules alerts.test.yaml'])('passes %s', (command) => {
    const { status, stdout, stderr } = promtool(...command.split(' '));
    expect({ status, stdout, stderr }).toMatchObject({ status: 0, stderr: '' });
  });

  it("parses the dashboard's queries", () => {
    const dir = mkdtempSync(join(tmpdir(), 'legato-dashboard-'));
    onTestFinished(() => rmSync(dir, { recursive: true }));
    const asRules = targets.map(({ expr }, index) => ({ record: `panel_${index}`, expr }));
    writeFileSync(join(dir, 'rules.json'), JSON.stringify({ groups: [{ name: 'dashboard', rules: asRules }] }));

    const { status, stderr } = promtool('check', 'rules', join(dir, 'rules.json'));
    expect({ status, stderr }).toEqual({ status: 0, stderr: '' });
  });
});

it('has a runbook entry, a test that fires and a test that is quiet for each alert', () => {
  const tests = read('alerts.test.yaml');
  expect(all(read('../../docs/runbook.md'), /^## (\w+)/gm)).toEqual(alerts);
  expect(all(read('alerts.yaml'), /runbook\.md#(\w+)/g)).toEqual(alerts.map((name) => name?.toLowerCase()));
  expect(all(tests, /alertname: (\w+)\n.*\n *exp_alerts:\n/g)).toEqual(alerts);
  expect(all(tests, /alertname: (\w+)\n.*\n *exp_alerts: \[\]/g)).toEqual(alerts);
});

it('keeps the last values and says so when a read fails, and reads zero once a series has gone', async () => {
  const port = await freePort();
  const telemetry = startTelemetry('test', createLog('test', 'error'), `127.0.0.1:${port}`);
  onTestFinished(telemetry.stop);
  const source = vi.fn().mockResolvedValueOnce([reading('legato.owed.amount', 40, { currency: 'EUR' })]);
  createGauges(telemetry.meter).add(source.mockRejectedValueOnce(new Error('Down')).mockResolvedValue([]));
  const values = async () => Object.fromEntries((await scrape(port)).map(({ name, value }) => [name, value]));

  expect(await vi.waitFor(values, PATIENCE)).toEqual({ legato_owed_amount: 40, legato_gauges_stale: 0 });
  expect(await values()).toEqual({ legato_owed_amount: 40, legato_gauges_stale: 1 });
  expect(await values()).toEqual({ legato_owed_amount: 0, legato_gauges_stale: 0 });
});

describe('a stack in trouble', () => {
  let shop: Harness;
  let scraped: Series[];

  beforeAll(async () => {
    shop = await startHarness({
      timing: { lagMs: 100, patientAttempts: 2, normalMs: 500 },
      // The business day must not end during the test.
      env: { LEGATO_BUSINESS_DAY_CUTOFF: String((new Date().getUTCHours() + 12) % 24) },
    });
    const { sandbox, stack } = shop;
    const office = backOffice(shop);

    await sandbox.fault('stripe', 'authorize', 'rate_limit');
    await sandbox.fault('stripe', 'capture', 'lose_reply');
    const forgotten = pspLeg(await shop.pay({ psp: VISA })).providerReference;
    await shop.pay({ psp: VISA });
    await shop.pay({ psp: VISA, captureMode: CaptureMode.MANUAL });
    const held = await shop.pay({ psp: VISA, captureMode: CaptureMode.MANUAL });
    await sandbox.fault('stripe', 'release', 'cached_error');
    await shop.settled(shop.merchant.cancelSession(about(held)));
    await sandbox.fault('titreo', 'debit', 'lose_reply');
    await shop.pay({ giftCards: [await sandbox.issue('titreo', 10_000)] });
    const card = await shop.giftCard(10_000);
    const owed = await shop.pay({ giftCards: [card] });
    await sandbox.expire(card);
    await refund(shop, owed, 1000);

    await office.importFile('stripe', await office.settle('stripe', [forgotten]));
    await atStripe(shop, 'forget', forgotten);
    await outlast(100);
    await office.run();

    // A gap shows only once its business day is over.
    vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + DAY, shouldAdvanceTime: true });
    await vi.waitFor(async () => {
      scraped = (await Promise.all(SERVICE_NAMES.map((name) => scrape(stack.ports[`${name}-metrics`][0])))).flat();
      expect(scraped.map(({ name }) => name)).toContain('legato_settlement_gap');
    }, PATIENCE);
  }, 90_000);
  afterAll(async () => {
    vi.useRealTimers();
    await shop.stop();
  });

  it('exports every metric, label and label value that the rules and the dashboard name', () => {
    expect([...rules, ...queries].flatMap((query) => lacking(query, scraped))).toEqual([]);
    expect(lacking('max by (shop) (legato_owed_amount{currency="USD"}) / legato_paid', scraped)).toEqual([
      'legato_owed_amount: shop',
      'legato_owed_amount: currency,USD',
      'legato_paid',
    ]);
  });

  it('shows the amounts that are owed and unsettled', () => {
    expect(scraped).toContainEqual({ name: 'legato_owed_amount', labels: { currency: 'EUR' }, value: 1000 });
    const labels = { provider: 'stripe', currency: 'EUR' };
    expect(scraped).toContainEqual({ name: 'legato_settlement_gap', labels, value: 10_000 });
  });

  it('exports only what the manual lists', () => {
    const names = new Set(scraped.map(({ name }) => name.replace(/(?<=duration)_.*/, '')));
    expect([...names].sort()).toEqual(all(read('../../docs/metrics.md'), /^\| `(legato_\w+)`/gm).sort());
  });

  it('has no id in a label', () => {
    const pairs = scraped.flatMap(({ labels }) => Object.entries(labels)).filter(([label]) => label !== 'le');
    expect(pairs.filter(([, value]) => !/^[a-z_.-]+(\.v1)?$/i.test(value))).toEqual([]);
  });
});
