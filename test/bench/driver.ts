/** A process that holds one contender's callers, and for the rivals their whole application. */
import { randomUUID } from 'node:crypto';
import { type IssuedCard, sandboxControl } from '@legato/cli/sandbox-control';
import { generate, type Load } from './load.ts';
import type { Setting } from './terms.ts';

const CONTENDERS = {
  legato: () => import('./legato.ts'),
  flood: () => import('./flood.ts'),
  dbos: () => import('./dbos.ts'),
  raw: () => import('./raw.ts'),
};
export type ContenderName = keyof typeof CONTENDERS;

const [name, json = ''] = process.argv.slice(2);
const setting = JSON.parse(json) as Setting;
const pay = await (await CONTENDERS[name as ContenderName]()).start(setting);
const sandbox = sandboxControl(setting.endpoints.sandbox);
const cards: IssuedCard[] = [];

process.on('message', ({ load, ready }: { load: Load; ready: boolean }) => {
  void (async () => {
    while (cards.length < load.callers) cards.push(await sandbox.issue('square', 10 ** 11));
    process.send?.(ready ? await generate((caller) => pay(randomUUID(), cards[caller] as IssuedCard), load) : {});
  })();
});
process.on('disconnect', () => process.exit());
process.send?.({});
