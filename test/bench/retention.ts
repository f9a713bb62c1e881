/** What shedding and pruning old sessions costs the payments that are being taken meanwhile. */
import { setTimeout as delay } from 'node:timers/promises';
import { DAY } from '@legato/machine';
import type { Arena } from './arena.ts';
import { readBodies, rewriteBodies } from './bodies.ts';
import { inArena, type Row, spreadOf } from './measuring.ts';

const AGE_DAYS = 730;

/** Makes the stored sessions two years old, and half of them erased, so that retention both sheds and prunes. */
async function age(arena: Arena): Promise<number> {
  const aged = await rewriteBodies(arena, 'session', "kind = 'session'", (json, id) => {
    const body = JSON.parse(json) as { state: { updatedAt: number; erasedAt?: number } };
    body.state.updatedAt -= AGE_DAYS * DAY;
    if (/[0-7]$/.test(id)) body.state.erasedAt = body.state.updatedAt;
    return JSON.stringify(body);
  });
  await arena.query('session', `update session set updated_at = updated_at - interval '${AGE_DAYS} days'`);
  return aged;
}

export const retention: Row = (sizes) =>
  inArena(sizes, async (arena) => {
    const { callers, seconds, runs } = sizes;
    const run = async (sql: string): Promise<number> => (await arena.query('session', sql)).length;
    const hasWork = async (): Promise<boolean> => (await run('select from erasure limit 1')) > 0;
    const aged = await age(arena);
    while (!(await hasWork())) await delay(200);
    // All the work is queued at once, so that a change of its time can pause it between the rounds.
    await run(`update retention_cursor set updated_at = now() - interval '${AGE_DAYS - 1} days'`);
    await run(`insert into erasure select id, case when id ~ '[0-7]$' then 'prune' else 'shed' end, '', now()
      from session on conflict do nothing`);

    const costs: number[] = [];
    while (costs.length < runs) {
      await run("update erasure set due_at = 'infinity'");
      await delay(1000);
      const plain = await arena.measure('legato', { callers, seconds });
      const queued = await run('update erasure set due_at = now() returning 1');
      while ((await run('select from erasure')) === queued && queued > 0) await delay(100);
      const aging = await arena.measure('legato', { callers, seconds });
      if (!(await hasWork())) throw new Error('Retention ran out of work. Use a longer --warm-up.');
      costs.push(100 * (1 - aging.perSecond / plain.perSecond));
    }
    const bodies = [...(await readBodies(arena, 'session', "kind = 'session'")).values()];
    const count = (mark: string): number => bodies.filter((json) => json.includes(mark)).length;
    return { aged, shed: count('["erased"]'), pruned: count('was pruned'), costPercent: spreadOf(costs) };
  });
