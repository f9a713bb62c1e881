/**
 * The group commit, as a stored function: PostgreSQL then plans it once for each connection, behind a pooler too.
 * A plan made while the tables are tiny is kept as they grow. So rows are found one by one by key, never by a join,
 * which such a plan would answer by reading the whole table.
 *
 * Rows arrive as JSON, and their large values as slices of `bytes`. That spares escaping them, and lets a state hold
 * any text: `json_to_recordset` would refuse a NUL or half a surrogate pair.
 *
 * This is part of a migration, so a change needs a new name.
 */
export const COMMIT_BATCH = `
  create type slice as (start int, size int);
  create function commit_batch(
    of_kind text, in_format int, bytes bytea, instances json, entries json, messages json, records json, names json
  ) returns text[] language plpgsql
  set plan_cache_mode = force_generic_plan set enable_seqscan = off
  -- Otherwise a commit whose caller has given up would keep its place in the queue for a lock, and its connection.
  set lock_timeout = '8s'
  as $$
  declare
    w record;
    n record;
    ok text[] := '{}';
  begin
    for w in
      select *, substring(bytes from start for size) as body,
        convert_from(substring(bytes from (state).start for (state).size), 'UTF8')::json as queried
      from json_to_recordset(instances) as i(
        id text, version int, stamp int, follows int, status text, wake float8, start int, size int, state slice)
    loop
      if w.version = 1 then
        insert into instance (id, kind, version, stamp, format, status, state, body, wake_at)
        values (w.id, of_kind, 1, w.stamp, in_format, w.status, w.queried, w.body, to_timestamp(w.wake / 1000))
        on conflict (id) do nothing;
      else
        update instance
        set version = w.version, stamp = w.stamp, format = in_format, status = w.status, state = w.queried, body = w.body,
          wake_at = to_timestamp(w.wake / 1000), fruitless_wakes = 0,
          traceparent = null, idempotency_key = null, first_traceparent = null
        where id = w.id and version = w.version - 1 and stamp is not distinct from w.follows;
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

    if messages is not null then
      insert into outbox (shard, at, payload, key)
      select shard, now(), substring(bytes from start for size), key
      from json_to_recordset(messages) as m(id text, shard smallint, start int, size int, key text)
      where id = any(ok) order by start;
    end if;

    if records is not null then
      insert into receipt
      select key, scope, id, fingerprint, substring(bytes from start for size), to_timestamp(expires / 1000)
      from json_to_recordset(records) as r(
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
