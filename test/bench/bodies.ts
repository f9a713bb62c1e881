/** Reads and writes stored sessions and legs behind Legato's back, to set a scene. */
import { DICTIONARY } from '@legato/contracts/dictionary';
import { pack, unpack } from '@legato/machine/postgres';
import type { Arena } from './arena.ts';

const REWRITE = `
  update instance i set body = new.body, stamp = 0 from unnest($1::text[], $2::bytea[]) as new(id, body) where i.id = new.id`;

/** The JSON of each instance that meets a condition in SQL, by its id. */
export async function readBodies(arena: Arena, service: string, where: string): Promise<Map<string, string>> {
  const rows = await arena.query<{ id: string; body: Buffer }>(service, `select id, body from instance where ${where}`);
  return new Map(rows.map(({ id, body }) => [id, JSON.stringify(unpack(body, DICTIONARY))]));
}

export async function rewriteBodies(
  arena: Arena,
  service: string,
  where: string,
  edit: (json: string, id: string) => string,
): Promise<number> {
  const bodies = [...(await readBodies(arena, service, where))];
  const edited = bodies.map(([id, json]) => pack(JSON.parse(edit(json, id)) as object, DICTIONARY));
  await arena.query(service, REWRITE, [bodies.map(([id]) => id), edited]);
  return bodies.length;
}
