/** `npm run chaos`. */
import { randomInt } from 'node:crypto';
import { Command, InvalidArgumentError } from 'commander';
import { runChaos, type Summary } from './run.ts';

const MAX_SECONDS = 3600;

function upTo(max: number): (text: string) => number {
  return (text) => {
    if (/^[1-9]\d*$/.test(text) && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number from 1 to ${max}.`);
  };
}

const { json, ...options } = new Command('chaos')
  .description("Kills, silences and slows the parts of a private mesh under load, and checks the providers' books.")
  .option('--seconds <n>', 'how long the faults last', upTo(MAX_SECONDS), 600)
  .option('--seed <n>', 'the seed of the choices; random by default', upTo(1e9))
  .option('--no-outages', 'only kill and freeze: the outages take about three minutes')
  .option('--json', 'print JSON alone')
  .parse()
  .opts<{ seconds: number; seed?: number; outages: boolean; json?: boolean }>();

// A frozen process would outlive a run that just ended.
const interrupt = new AbortController();
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => interrupt.abort());

const { summary } = await runChaos({
  seconds: options.seconds,
  seed: options.seed ?? randomInt(1, 1e9),
  outages: options.outages,
  signal: interrupt.signal,
  onProgress: json ? undefined : (message) => console.error(`${process.uptime().toFixed().padStart(4)} s  ${message}`),
});
console.log(json ? JSON.stringify(summary) : describe(summary));
process.exitCode = summary.violations > 0 ? 1 : 0;

function describe({ findings, logs, crashes, ...totals }: Summary): string {
  const list = (counts: Readonly<Record<string, number>>): string =>
    Object.entries(counts)
      .map(([name, count]) => `${name.replace('SESSION_STATUS_', '')} ${count}`)
      .join(', ');
  return [
    ...findings.map(({ order, rule, detail }) => `${order || 'The run'} breaks "${rule}": ${detail}`),
    ...crashes,
    ...(logs ? [`Logs and evidence: ${logs}`] : []),
    `${totals.sessions} sessions, ${totals.kills} kills, ${totals.violations} violations (seed ${totals.seed})`,
    `Kills: ${list(totals.killsOf)}; ${totals.freezes} freezes; ${totals.providerFaults} provider faults queued`,
    `Sessions: ${list(totals.statuses)}; ${totals.escalated} needed the operator; ${totals.events} events`,
    `Milliseconds from a kill until payments in flight completed: ${list(totals.resumeMs)}`,
    `Outages: ${list(totals.outages) || 'none'}; ${totals.stops} stops of 30 seconds`,
    `Payments completed with Kafka down: ${totals.paidWithoutKafka}`,
  ].join('\n');
}
