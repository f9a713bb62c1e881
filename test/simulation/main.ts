/** `npm run simulate`. */
import { Command, InvalidArgumentError, Option } from 'commander';
import { campaign, type Summary } from './campaign.ts';
import { TRANSITIONS } from './coverage.ts';
import { RIGS } from './rigs/index.ts';

function wholeNumber(text: string): number {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

const { seed, runs, providers, json } = new Command('simulate')
  .description("Runs Legato's machines under simulated faults, and checks the providers' books.")
  .option('--seed <n>', 'the seed of the first run; each further run takes the next', wholeNumber, 1)
  .option('--runs <n>', 'how many runs, each of about 50 sessions', wholeNumber, 200)
  .addOption(new Option('--providers <names...>', 'only these PSPs, or only these issuers').choices(Object.keys(RIGS)))
  .option('--json', 'print JSON alone')
  .parse()
  .opts<{ seed: number; runs: number; providers?: string[]; json?: boolean }>();

const summary = await campaign(seed, runs, {
  providers,
  onRun(done) {
    if (process.stderr.isTTY && done % 20 === 0) process.stderr.write(`${done} of ${runs} runs\r`);
  },
});
console.log(json ? JSON.stringify(summary) : describe(summary));
process.exitCode = summary.violations > 0 ? 1 : 0;

function describe({ failure, transitionsMissed: missed, ...totals }: Summary): string {
  const lines = [
    `${totals.runs} runs, ${totals.sessions} sessions, ${totals.faults} faults, ${totals.violations} violations`,
    `${totals.sessionsPerCpuSecond} sessions for each second of CPU; digest ${totals.digest}`,
    `Reached ${TRANSITIONS.length - missed.length} of ${TRANSITIONS.length} transitions${missed.length > 0 ? `; not ${missed.join(', ')}` : ''}`,
  ];
  if (!failure) return lines.join('\n');
  const again = `npm run -s simulate -- --seed ${failure.seed} --runs 1${providers ? ` --providers ${providers.join(' ')}` : ''}`;
  return [
    failure.history,
    `\n${failure.order} breaks "${failure.rule}": ${failure.detail}`,
    `Again: ${again}\n`,
    ...lines,
  ].join('\n');
}
