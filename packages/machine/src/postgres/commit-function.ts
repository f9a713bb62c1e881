/**
 * The group commit, as a stored function: PostgreSQL then plans it once for each connection, behind a pooler too.
 * A plan made while the tables are tiny is kept as they grow. So rows are found one by one by key, never by a join,
 * which such a plan would answer by reading the whole table.
 *
 * Rows arrive as JSON, and their large values as slices of `bytes`. That spares escaping them, and lets a state hold
 * any text: `json_to_recordset` would refuse a NUL or half a surrogate pair.
 *
 * These are parts of migrations. A change needs a new name, since two versions of a service run side by side.
 */
const commitFunction = ({ name, settings, fields, inserted, updated, guard, parcel }: Edition): string => `
  create function ${name}(
    of_kind text, in_format int, bytes bytea, instances json, entries json, parcels json, receipts json, names json
  ) returns text[] language plpgsql
  set plan_cache_mode = force_generic_plan set enable_seqscan = off${settings}
  as $$
  declare
    w record;
    n record;
    ok text[] := '{}';
  begin
    for w in
      select *, convert_from(substring(bytes from start for size), 'UTF8')::json as state
      from json_to_recordset(instances) as i(
        id text, version int, status text, start int, size int, traceparent text, key text, first text, wake float8${fields})
    loop
      if w.version = 1 then
        insert into instance
        values (w.id, of_kind, 1, in_format, w.status, w.state, w.traceparent, w.key, w.first, to_timestamp(w.wake / 1000)${inserted})
        on conflict (id) do nothing;
      else
        update instance
        set version = w.version, format = in_format, status = w.status, state = w.state, traceparent = w.traceparent,
          idempotency_key = w.key, wake_at = to_timestamp(w.wake / 1000)${updated}
        where id = w.id and version = w.version - 1${guard};
      end if;
      if found then ok := ok || w.id; end if;
    end loop;

    if entries is not null then
      insert into journal
      select id, version, to_timestamp(at / 1000), origin, actor, traceparent, key,
        convert_from(substring(bytes from start for size), 'UTF8')::json
      from json_to_recordset(entries) as j(
        id text, version int, at float8, origin text, actor text, traceparent text, key text, start int, size int)
      where id = any(ok);
    end if;

    if parcels is not null then
      insert into outbox (shard, at, payload${parcel})
      select shard, now(), substring(bytes from start for size)${parcel}
      from json_to_recordset(parcels) as m(id text, shard smallint, start int, size int${parcel && `${parcel} text`})
      where id = any(ok) order by start;
    end if;

    if receipts is not null then
      insert into receipt
      select key, scope, id, fingerprint, substring(bytes from start for size), to_timestamp(expires / 1000)
      from json_to_recordset(receipts) as r(
        id text, key text, scope text, fingerprint text, start int, size int, expires float8)
      where id = any(ok);
    end if;

    for n in select * from json_to_recordset(names) as c(id text, name text, change text) where id = any(ok) loop
      case n.change
        when '+tag' then insert into tag values (n.name, n.id) on conflict do nothing;
        when '-tag' then delete from tag where name = n.name and instance_id = n.id;
        when '+claim' then insert into claim values (n.name, n.id);
        when '-claim' then delete from claim where name = n.name and instance_id = n.id;
      end case;
    end loop;
    return ok;
  end $$`;

/** What an edition adds to the first. */
type Edition = Record<'name' | 'settings' | 'fields' | 'inserted' | 'updated' | 'guard' | 'parcel', string>;

export const COMMIT_WRITES: string = commitFunction({
  name: 'commit_writes',
  settings: '',
  fields: '',
  inserted: '',
  updated: '',
  guard: '',
  parcel: '',
});

export const COMMIT_STAMPED: string = commitFunction({
  name: 'commit_stamped',
  // Otherwise a commit whose caller has given up would keep its place in the queue for a lock, and its connection.
  settings: " set lock_timeout = '8s'",
  fields: ', stamp int, follows int',
  inserted: ', w.stamp',
  updated: ', stamp = w.stamp, fruitless_wakes = 0',
  guard: ' and stamp is not distinct from w.follows',
  parcel: ', key',
});
