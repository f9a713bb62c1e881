create table mikro_orm_migrations (id serial primary key, name varchar(255), executed_at timestamptz default now());
-- machine-0001
-- A state that fits in a page is stored as it is: compressing it on every write costs more than it saves.
    create table instance (
      id text collate "C" primary key,
      kind text not null,
      version int not null,
      format int not null,
      status text not null,
      state json not null,
      traceparent text,
      idempotency_key text,
      first_traceparent text,
      wake_at timestamptz
    ) with (toast_tuple_target = 8160, autovacuum_vacuum_scale_factor = 0.05);
    create index instance_due on instance (kind, wake_at) where wake_at is not null;

    create table journal (
      instance_id text collate "C" not null,
      version int not null,
      at timestamptz not null,
      origin text not null,
      actor text,
      traceparent text,
      idempotency_key text,
      notes json not null,
      primary key (instance_id, version)
    );

    create table outbox (
      id bigserial primary key,
      shard smallint not null,
      at timestamptz not null,
      payload bytea not null
    ) with (toast_tuple_target = 8160, autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 5000);

    create table receipt (
      key text collate "C" not null,
      scope text collate "C" not null,
      instance_id text not null,
      fingerprint text not null,
      reply bytea not null,
      expires_at timestamptz not null,
      primary key (key, scope)
    );
    create index receipt_expiry on receipt (expires_at);

    create table tag (
      name text collate "C" not null,
      instance_id text collate "C" not null,
      primary key (name, instance_id)
    );
    create table claim (name text collate "C" primary key, instance_id text not null);

    create table relay (holder text primary key, until timestamptz not null);
    create table shard_lease (shard smallint primary key, holder text not null, until timestamptz not null);
    insert into shard_lease select shard, '', 'epoch' from generate_series(0, 15) as shard;
-- machine-0002
select;
-- machine-failover
alter table instance add stamp int, add fruitless_wakes int not null default 0;
    alter table outbox add key text collate "C", add parked_until timestamptz;
    update outbox set key = substring(encode(substring(payload from 5 for 200), 'escape') from '"key":"([^"]*)"');
    create index outbox_parked on outbox (parked_until) where parked_until is not null;
    create table moment (name text primary key, at timestamptz not null);
    create table gap (name text primary key, found_at timestamptz not null, lease_until timestamptz, repaired_at timestamptz);
-- machine-bodies
alter table instance add body bytea, alter state drop not null;
    drop function if exists commit_writes;
    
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
  end $$;
-- machine-parked
create index if not exists instance_parked on instance (kind) where fruitless_wakes > 3;
-- reconciliation-0001
create table leg (
        id text collate "C" primary key,
        version int not null,
        session_id text not null,
        order_reference text not null,
        account text not null,
        currency text not null,
        status text not null,
        concern text,
        amount bigint,
        since bigint,
        overdue_at bigint,
        capture_id text collate "C"
      );
      create index leg_concern on leg (concern, overdue_at) where concern is not null;

      create table movement (
        id text collate "C" primary key,
        leg_id text collate "C" not null,
        account text collate "C" not null,
        kind text not null,
        reference text collate "C" not null,
        currency text not null,
        expected bigint not null,
        settled bigint not null default 0,
        listed boolean not null,
        started_at bigint not null,
        at bigint not null
      );
      create index movement_reference on movement (reference);
      create index movement_unlisted on movement (account, at) where not listed;
      create index movement_unsettled on movement (account, at) where settled <> expected;

      create table line (
        account text collate "C" not null,
        id text collate "C" not null,
        kind text not null,
        type text not null,
        reference text not null,
        movement text not null,
        currency text not null,
        gross bigint not null,
        fee bigint not null,
        net bigint not null,
        paid bigint not null,
        paid_currency text not null,
        booked_at bigint not null,
        payout text collate "C" not null,
        movement_id text,
        primary key (id, account)
      );
      create index line_payout on line (payout) where payout <> '';
      create index line_unmatched on line (account, booked_at) where movement_id is null;

      create table import (
        account text not null,
        digest text not null,
        file_name text not null,
        imported_by text not null,
        imported_at timestamptz not null,
        cursor int not null,
        done boolean not null,
        covers_from timestamptz,
        covers_to timestamptz,
        primary key (account, digest)
      );
      create table run (name text primary key, lease_until timestamptz not null, finished_at timestamptz);
      create table sample (at timestamptz primary key, readings json not null);
-- reconciliation-0002
alter table movement add mark int;
-- reconciliation-0003
alter table movement rename to expectation;
      alter table line rename movement_id to expectation_id;
      create index line_refund on line (expectation_id) where kind ~ '^refund';

      create table concern (
        leg_id text collate "C" not null references leg on delete cascade,
        kind text not null,
        amount bigint not null,
        since bigint not null,
        overdue_at bigint not null,
        primary key (leg_id, kind)
      );
      create index concern_overdue on concern (kind, overdue_at);
      -- Format 1 called doubt and holds owed too. Until such a leg has been read again, it advises paying nothing.
      insert into concern
      select id, case concern when 'MONEY_OWED' then 'OUTCOME_UNKNOWN' else concern end, amount, since, overdue_at
      from leg where concern is not null;
      update leg set version = 0 where concern = 'MONEY_OWED';
      alter table leg drop concern, drop amount, drop since, drop overdue_at, add merchant_id text not null default '';
      create index leg_outdated on leg (id) where version = 0;
-- reconciliation-withdrawals
alter table import drop constraint import_pkey, add id text collate "C", add time_zone text not null default '',
        add withdrawn_at timestamptz, add withdrawn_by text not null default '', add note text not null default '';
      update import set id = 'imp_' || md5(account || digest);
      alter table import add primary key (id);
      create unique index import_standing on import (account, digest) where withdrawn_at is null;

      -- 0.1.0 did not note which file a line came from, so that is known only where an account has had one.
      alter table line add import_id text collate "C" not null default '';
      update line set import_id = one.id
      from (select account, min(id) as id from import group by account having count(*) = 1) one
      where line.account = one.account;
      create index line_import on line (import_id);

      -- A line as an import gave it, once a later one has given it again or the import is withdrawn.
      create table former_line (like line, primary key (id, account, import_id));
      alter table former_line drop expectation_id;
      create index former_line_import on former_line (import_id);
-- reconciliation-0004-operators
-- An id is only ever looked up whole, so its digest will do. A refund's id names any one of its legs.
      create table alias (digest uuid primary key, leg_id text collate "C" not null);
      -- These are on an operator's lists, and are read again to learn their merchant.
      update leg set version = 0 where merchant_id = '' and id in (
        select leg_id from concern union select state ->> 'legId' from instance where kind = 'case');
-- reconciliation-downloads
alter table import add format text not null default '';
      alter table expectation add alias text collate "C";
      create index expectation_alias on expectation (alias) where alias is not null;
-- reconciliation-finance
create table entry (
    position bigint generated always as identity,
    at bigint not null,
    number int not null,
    source text collate "C" not null,
    day text collate "C" not null,
    kind text not null,
    merchant text not null,
    account text not null,
    session text not null,
    order_reference text not null,
    reference text collate "C" not null,
    postings json not null,
    primary key (source, number)
  );
  create index entry_day on entry (day, position);
  create index entry_dispute on entry (reference) where kind = 'dispute';

  -- The entries added up. A name is an account's role, or one of the report's figures.
  create table day_total (
    day text collate "C" not null,
    merchant text collate "C" not null,
    account text collate "C" not null,
    currency text collate "C" not null,
    name text collate "C" not null,
    amount numeric not null,
    primary key (day, merchant, account, currency, name)
  );
  create index day_total_merchant on day_total (account, merchant) where name = 'taken';

  create table closing (
    through text collate "C" primary key,
    chart json not null,
    closed_by text not null,
    closed_at timestamptz not null default now()
  );
  -- The newest state of a leg from which its debt was booked.
  create table debt_seen (source text collate "C" primary key, version int not null, at bigint not null);
  -- How far the books have read what they are not told of.
  create table books_cursor (name text primary key, at bigint not null);
  -- The accounts of the merchant's own gift cards, also those that have been removed.
  create table own_account (name text primary key);

  create table to_book (
    id bigint generated always as identity primary key,
    size int not null,
    legs json,
    account text,
    line_ids text[]
  );

  -- Whatever stores, corrects or withdraws a line tells the books in the same commit.
  create function queue_lines() returns trigger language plpgsql as $$
  begin
    insert into to_book (size, account, line_ids)
    select count(*), account, array_agg(id)
    from (select account, id, row_number() over () / 1000 as part from changed) numbered group by account, part;
    return null;
  end $$;
  create trigger line_inserted after insert on line referencing new table as changed execute function queue_lines();
  create trigger line_updated after update on line referencing new table as changed execute function queue_lines();
  create trigger line_deleted after delete on line referencing old table as changed execute function queue_lines();
  create index line_paid_out on line (booked_at) where kind = 'payout';

  insert into to_book (size, account, line_ids)
  select count(*), account, array_agg(id)
  from (select account, id, row_number() over () / 1000 as part from line) numbered group by account, part;
set session_replication_role = replica;
delete from alias;
insert into alias overriding system value values
('b3224ede-1ebd-1f2a-8339-fbcb1defe184','leg_01a2ce9e6dfbc4b6b92a0ec29868effb48291f26'),
('0a6bd438-2e66-52fc-fb7d-076389b871ca','leg_01a2ce9e6dfbc4b6b92a0ec29868effb48291f26'),
('69d010a6-303a-0707-349a-0bdc0128b2d7','leg_01a2ce9e72586f6b340476f46d333612ee7a71a1'),
('a289c512-124a-d16c-f9cb-92090127a9bc','leg_01a2ce9e72586f6b340476f46d333612ee7a71a1'),
('2abdf95c-dc3d-b39f-0aa8-9a19f3068e80','leg_01a2ce9e72eb8856aa037ef7cb9c68394e5794bc'),
('a70af5f4-ae7a-9b4a-81e6-2dd6060a5230','leg_01a2ce9e72eb8856aa037ef7cb9c68394e5794bc'),
('9a6e8e21-f0d0-5749-27fc-0370fdb98130','leg_01a2ce9e74225eec20ea371aa12b748718a095f1'),
('f4648d1e-0073-5a84-4c95-9cd174cf0fc1','leg_01a2ce9e74225eec20ea371aa12b748718a095f1'),
('8fe15cc6-787e-4690-4fa8-22a380f8224c','leg_01a2ce9e749f1ca63ec0754471012aab72ae74de'),
('518fedb1-9dca-94b4-7682-6f099e2b8973','leg_01a2ce9e749f1ca63ec0754471012aab72ae74de'),
('a1b2be08-6d41-48ad-de38-d4f5e4bc023e','leg_01a2ce9e756281002ddf0d836a8b7de5d127b9c0'),
('45aa8244-2207-b636-1b14-32f1008fab71','leg_01a2ce9e756281002ddf0d836a8b7de5d127b9c0'),
('80aa6750-127b-2d52-0c8a-2fb19bc14002','leg_01a2ce9e756281002ddf0d836a8b7de5d127b9c0'),
('44c21663-680b-dfee-a757-9fbb4bc1e265','leg_01a2ce9e756281002ddf0d836a8b7de5d127b9c0'),
('9d02fcc0-e3fb-7e20-26ed-29eadef52074','leg_01a2ce9e76f3fde50fcc526b9b8d5e805f95703d'),
('4cf40bea-4807-1c63-2235-a3b71a67c9f6','leg_01a2ce9e76f3fde50fcc526b9b8d5e805f95703d'),
('0b4120f1-34f0-923b-0638-b127c9845ec2','leg_01a2ce9e76f3fde50fcc526b9b8d5e80780635f4'),
('2e7b5e32-8ed8-7e0b-0334-d10ced803097','leg_01a2ce9e76f3fde50fcc526b9b8d5e80780635f4'),
('97cce472-c792-0bf3-470c-92edc8826d69','leg_01a2ce9e77e2eaec46eed49d532dfdb9def4bee6'),
('606397e3-04f9-e4a1-2503-f531e080e675','leg_01a2ce9e78d48f23b49e31cd333b41ab14540918'),
('6d476a1a-d8ea-a37d-9584-626deaacfd9f','leg_01a2ce9e78d48f23b49e31cd333b41ab14540918'),
('88f82b4c-dabe-fbce-0602-2d94d2ad3fb1','leg_01a2ce9e78d48f23b49e31cd333b41abf992e7b1');
delete from books_cursor;
insert into books_cursor overriding system value values
('cards','1798759218926'),
('legs','1798762819757');
delete from claim;
delete from closing;
delete from concern;
insert into concern overriding system value values
('leg_01a2ce9e74225eec20ea371aa12b748718a095f1','OUTCOME_UNKNOWN','6000','1798762820715','1798763740715'),
('leg_01a2ce9e749f1ca63ec0754471012aab72ae74de','NEVER_CAPTURED','6000','1798762820907','1799022020907'),
('leg_01a2ce9e756281002ddf0d836a8b7de5d127b9c0','OUTCOME_UNKNOWN','6000','1798762821156','1798849241156'),
('leg_01a2ce9e76f3fde50fcc526b9b8d5e805f95703d','MONEY_OWED','4000','1798762821545','1798762821545'),
('leg_01a2ce9e77e2eaec46eed49d532dfdb9def4bee6','OUTCOME_UNKNOWN','4000','1798762821691','1798762821691'),
('leg_01a2ce9e78d48f23b49e31cd333b41abf992e7b1','NOT_SENT','4000','1798762822255','1798762842255');
delete from day_total;
insert into day_total overriding system value values
('2027-01-01','local','square','EUR','refunds','8000'),
('2027-01-01','local','square','EUR','owed','-4000'),
('2027-01-01','local','square','EUR','returned','4000'),
('2027-01-01','local','square','EUR','clearing','28000'),
('2027-01-01','local','stripe','EUR','clearing','30000'),
('2027-01-01','local','square','EUR','taken','32000'),
('2027-01-01','local','stripe','EUR','receivable','-30000'),
('2027-01-01','local','stripe','EUR','taken','30000'),
('2027-01-01','local','square','EUR','receivable','-32000');
delete from debt_seen;
insert into debt_seen overriding system value values
('leg_01a2ce9e756281002ddf0d836a8b7de5d127b9c0/owed','11','1798762821156'),
('leg_01a2ce9e756281002ddf0d836a8b7de5a1efcc95/owed','6','1798762821174'),
('leg_01a2ce9e76f3fde50fcc526b9b8d5e805f95703d/owed','8','1798762821545'),
('leg_01a2ce9e78d48f23b49e31cd333b41abf992e7b1/owed','6','1798762822255');
delete from entry;
insert into entry overriding system value values
('1','1798762819377','1','leg_01a2ce9e6dfbc4b6b92a0ec29868effb930aa506/debit/4000','2027-01-01','debit','local','square','ses_01a2ce9e6dfbc4b6b92a0ec29868effb','order-59fd7783-1398-42dc-90f1-a42ed5c73605','gcact_9385d8b81','[["clearing","EUR",4000],["receivable","EUR",-4000]]'),
('2','1798762819631','1','leg_01a2ce9e6dfbc4b6b92a0ec29868effb48291f26/capture/6000','2027-01-01','capture','local','stripe','ses_01a2ce9e6dfbc4b6b92a0ec29868effb','order-59fd7783-1398-42dc-90f1-a42ed5c73605','pi_9385d8b81','[["clearing","EUR",6000],["receivable","EUR",-6000]]'),
('4','1798762820220','1','leg_01a2ce9e72586f6b340476f46d33361268ddfdcc/debit/4000','2027-01-01','debit','local','square','ses_01a2ce9e72586f6b340476f46d333612','order-4f9ecb63-d9e5-4668-a9df-636e5a621e14','gcact_9385d8b82','[["clearing","EUR",4000],["receivable","EUR",-4000]]'),
('5','1798762820275','1','leg_01a2ce9e72586f6b340476f46d333612ee7a71a1/capture/6000','2027-01-01','capture','local','stripe','ses_01a2ce9e72586f6b340476f46d333612','order-4f9ecb63-d9e5-4668-a9df-636e5a621e14','pi_9385d8b86','[["clearing","EUR",6000],["receivable","EUR",-6000]]'),
('6','1798762820443','1','leg_01a2ce9e72eb8856aa037ef7cb9c6839c0a42a9c/debit/4000','2027-01-01','debit','local','square','ses_01a2ce9e72eb8856aa037ef7cb9c6839','order-e8a846a0-c5ad-4f7b-9bbc-09727d4795ba','gcact_9385d8b83','[["clearing","EUR",4000],["receivable","EUR",-4000]]'),
('7','1798762820703','1','leg_01a2ce9e74225eec20ea371aa12b7487185b4496/debit/4000','2027-01-01','debit','local','square','ses_01a2ce9e74225eec20ea371aa12b7487','order-2f86193d-6126-4bbb-a513-1ccdcad58b2c','gcact_9385d8b84','[["clearing","EUR",4000],["receivable","EUR",-4000]]'),
('8','1798762820865','1','leg_01a2ce9e749f1ca63ec0754471012aab6e18b414/debit/4000','2027-01-01','debit','local','square','ses_01a2ce9e749f1ca63ec0754471012aab','order-e182aaf8-80b0-4853-bf12-c24900573dba','gcact_9385d8b85','[["clearing","EUR",4000],["receivable","EUR",-4000]]'),
('9','1798762821016','1','leg_01a2ce9e756281002ddf0d836a8b7de5a1efcc95/debit/4000','2027-01-01','debit','local','square','ses_01a2ce9e756281002ddf0d836a8b7de5','order-9b6d6f28-6867-4bce-a25e-021dec7e0760','gcact_9385d8b86','[["clearing","EUR",4000],["receivable","EUR",-4000]]'),
('10','1798762821106','1','leg_01a2ce9e756281002ddf0d836a8b7de5d127b9c0/capture/6000','2027-01-01','capture','local','stripe','ses_01a2ce9e756281002ddf0d836a8b7de5','order-9b6d6f28-6867-4bce-a25e-021dec7e0760','pi_9385d8b819','[["clearing","EUR",6000],["receivable","EUR",-6000]]'),
('11','1798762821174','1','leg_01a2ce9e756281002ddf0d836a8b7de5a1efcc95/refund/4000','2027-01-01','refund','local','square','ses_01a2ce9e756281002ddf0d836a8b7de5','order-9b6d6f28-6867-4bce-a25e-021dec7e0760','gcact_9385d8b87','[["refunds","EUR",4000],["clearing","EUR",-4000]]'),
('12','1798762821435','1','leg_01a2ce9e76f3fde50fcc526b9b8d5e805f95703d/debit/4000','2027-01-01','debit','local','square','ses_01a2ce9e76f3fde50fcc526b9b8d5e80','order-6755c911-d6cb-43ba-91e4-a665c7521083','gcact_9385d8b88','[["clearing","EUR",4000],["receivable","EUR",-4000]]'),
('13','1798762821471','1','leg_01a2ce9e76f3fde50fcc526b9b8d5e80780635f4/capture/6000','2027-01-01','capture','local','stripe','ses_01a2ce9e76f3fde50fcc526b9b8d5e80','order-6755c911-d6cb-43ba-91e4-a665c7521083','pi_9385d8b827','[["clearing","EUR",6000],["receivable","EUR",-6000]]'),
('14','1798762821545','1','leg_01a2ce9e76f3fde50fcc526b9b8d5e805f95703d/owed','2027-01-01','owed','local','square','ses_01a2ce9e76f3fde50fcc526b9b8d5e80','order-6755c911-d6cb-43ba-91e4-a665c7521083','gcact_9385d8b88','[["refunds","EUR",4000],["owed","EUR",-4000]]'),
('15','1798762821932','1','leg_01a2ce9e78d48f23b49e31cd333b41abf992e7b1/debit/4000','2027-01-01','debit','local','square','ses_01a2ce9e78d48f23b49e31cd333b41ab','order-0c7a9e4d-9662-43da-977f-3aee9742cbb0','gcact_9385d8b89','[["clearing","EUR",4000],["receivable","EUR",-4000]]'),
('16','1798762822147','1','leg_01a2ce9e78d48f23b49e31cd333b41ab14540918/capture/6000','2027-01-01','capture','local','stripe','ses_01a2ce9e78d48f23b49e31cd333b41ab','order-0c7a9e4d-9662-43da-977f-3aee9742cbb0','pi_9385d8b832','[["clearing","EUR",6000],["receivable","EUR",-6000]]');
delete from expectation;
insert into expectation overriding system value values
('f4a07829-fce1-451e-93ec-540e1a942d29','leg_01a2ce9e6dfbc4b6b92a0ec29868effb48291f26','stripe','CAPTURE','pi_9385d8b81','EUR','6000','0','false','1798762819404','1798762819631',NULL,'ch_9385d8b82'),
('b4828548-a532-4d6f-8626-09741fad5f76','leg_01a2ce9e6dfbc4b6b92a0ec29868effb930aa506','square','CAPTURE','gcact_9385d8b81','EUR','4000','400','false','1798762819335','1798762819377',NULL,NULL),
('3aa8aa7b-9524-4a56-8089-2e4db20f1aa8','leg_01a2ce9e72586f6b340476f46d33361268ddfdcc','square','CAPTURE','gcact_9385d8b82','EUR','4000','0','false','1798762820215','1798762820220',NULL,NULL),
('f07bc2bb-5bc0-44ee-896c-71f6b29f3b90','leg_01a2ce9e72586f6b340476f46d333612ee7a71a1','stripe','CAPTURE','pi_9385d8b86','EUR','6000','0','false','1798762820229','1798762820275',NULL,'ch_9385d8b87'),
('ee27d89d-6cfe-4524-9bf0-721f5f9d5c6f','leg_01a2ce9e72eb8856aa037ef7cb9c6839c0a42a9c','square','CAPTURE','gcact_9385d8b83','EUR','4000','0','false','1798762820411','1798762820443',NULL,NULL),
('e34b4a8e-59ca-45ee-b57a-3ecafab2c254','leg_01a2ce9e74225eec20ea371aa12b7487185b4496','square','CAPTURE','gcact_9385d8b84','EUR','4000','0','false','1798762820697','1798762820703',NULL,NULL),
('b7f6b469-30b6-45ff-b592-8217e236d09a','leg_01a2ce9e749f1ca63ec0754471012aab6e18b414','square','CAPTURE','gcact_9385d8b85','EUR','4000','0','false','1798762820808','1798762820865',NULL,NULL),
('40a635ab-3ce1-4e69-8f5d-a5c0dba19c21','leg_01a2ce9e756281002ddf0d836a8b7de5a1efcc95','square','CAPTURE','gcact_9385d8b86','EUR','4000','0','false','1798762821007','1798762821016',NULL,NULL),
('1bd9f2b1-897d-4dcd-b126-1f7020d34e66','leg_01a2ce9e756281002ddf0d836a8b7de5d127b9c0','stripe','CAPTURE','pi_9385d8b819','EUR','6000','0','false','1798762821068','1798762821106',NULL,'ch_9385d8b820'),
('d307c8b5-e7d2-4ba9-b9fb-d9ba553ed10c','leg_01a2ce9e756281002ddf0d836a8b7de5a1efcc95','square','REFUND','gcact_9385d8b87','EUR','-4000','0','false','1798762821153','1798762821174',NULL,NULL),
('64d5450c-a10a-4aac-be04-b24fc04800c5','leg_01a2ce9e76f3fde50fcc526b9b8d5e805f95703d','square','CAPTURE','gcact_9385d8b88','EUR','4000','0','false','1798762821429','1798762821435',NULL,NULL),
('27d56bc7-c537-412a-9d3f-21d0131a7a2a','leg_01a2ce9e76f3fde50fcc526b9b8d5e80780635f4','stripe','CAPTURE','pi_9385d8b827','EUR','6000','0','false','1798762821443','1798762821471',NULL,'ch_9385d8b828'),
('c317fce7-c1a4-439d-8fdf-f217d46ec5bf','leg_01a2ce9e78d48f23b49e31cd333b41abf992e7b1','square','CAPTURE','gcact_9385d8b89','EUR','4000','0','false','1798762821907','1798762821932',NULL,NULL),
('4b35d8d4-d0a6-4373-8727-758dbe1537a1','leg_01a2ce9e78d48f23b49e31cd333b41ab14540918','stripe','CAPTURE','pi_9385d8b832','EUR','6000','0','false','1798762821989','1798762822147',NULL,'ch_9385d8b833');
delete from former_line;
delete from gap;
delete from import;
insert into import overriding system value values
('square','41e5bed9ce4af7fdb1243d0e7166f86714c499e10d3f63346b29d00bbfa6c567','square.csv','local operator (key_b16dc1826b70a0a5)','2027-01-01 00:20:20.041+00','1','true','2020-01-02 10:00:00+00','2020-01-02 10:00:00+00','imp_01a2ce9e71c957f2c51464bbeed22f52','UTC',NULL,'','','generic');
delete from instance;
insert into instance overriding system value values
('case_5f35fae28b3d6ca1f15eb838','case','1','1','OPEN','{"subject":{"type":"unsettled","id":"b4828548-a532-4d6f-8626-09741fad5f76"},"reference":"gcact_9385d8b81","legId":"leg_01a2ce9e6dfbc4b6b92a0ec29868effb930aa506","sessionId":"ses_01a2ce9e6dfbc4b6b92a0ec29868effb","amount":{"minorUnits":4000,"currency":"EUR"},"kind":"AMOUNT_DIFFERS","summary":"Legato has a capture of 40.00 EUR, but its lines add up to 4.00 EUR.","account":"square","status":"OPEN","severity":"HIGH","owner":"payments","openedAt":1798762820112,"dueAt":1798849220112,"changedAt":1798762820112}',NULL,NULL,NULL,'2027-01-02 00:20:20.112+00','741323503','0',E'\\x7b227472616365436f6e74657874223a7b7d2c22726563656e74223a5b7b2276657273696f6e223a312c226174223a313739383736323832303131322c226f726967696e223a225245434f4e43494c494154494f4e222c227472616365436f6e74657874223a7b7d2c226e6f746573223a5b7b226b696e64223a227472616e736974696f6e222c2274657874223a224f70656e65643a204c656761746f2068617320612063617074757265206f662034302e3030204555522c2062757420697473206c696e65732061646420757020746f20342e3030204555522e227d5d7d5d7d');
delete from journal;
delete from leg;
insert into leg overriding system value values
('leg_01a2ce9e6dfbc4b6b92a0ec29868effb48291f26','8','ses_01a2ce9e6dfbc4b6b92a0ec29868effb','order-59fd7783-1398-42dc-90f1-a42ed5c73605','stripe','EUR','CAPTURED','f4a07829-fce1-451e-93ec-540e1a942d29','local'),
('leg_01a2ce9e6dfbc4b6b92a0ec29868effb930aa506','3','ses_01a2ce9e6dfbc4b6b92a0ec29868effb','order-59fd7783-1398-42dc-90f1-a42ed5c73605','square','EUR','CAPTURED','b4828548-a532-4d6f-8626-09741fad5f76','local'),
('leg_01a2ce9e72586f6b340476f46d33361268ddfdcc','3','ses_01a2ce9e72586f6b340476f46d333612','order-4f9ecb63-d9e5-4668-a9df-636e5a621e14','square','EUR','CAPTURED','3aa8aa7b-9524-4a56-8089-2e4db20f1aa8','local'),
('leg_01a2ce9e72586f6b340476f46d333612ee7a71a1','8','ses_01a2ce9e72586f6b340476f46d333612','order-4f9ecb63-d9e5-4668-a9df-636e5a621e14','stripe','EUR','CAPTURED','f07bc2bb-5bc0-44ee-896c-71f6b29f3b90','local'),
('leg_01a2ce9e72eb8856aa037ef7cb9c6839c0a42a9c','3','ses_01a2ce9e72eb8856aa037ef7cb9c6839','order-e8a846a0-c5ad-4f7b-9bbc-09727d4795ba','square','EUR','CAPTURED','ee27d89d-6cfe-4524-9bf0-721f5f9d5c6f','local'),
('leg_01a2ce9e72eb8856aa037ef7cb9c68394e5794bc','5','ses_01a2ce9e72eb8856aa037ef7cb9c6839','order-e8a846a0-c5ad-4f7b-9bbc-09727d4795ba','stripe','EUR','HOLD_FAILED',NULL,'local'),
('leg_01a2ce9e74225eec20ea371aa12b7487185b4496','3','ses_01a2ce9e74225eec20ea371aa12b7487','order-2f86193d-6126-4bbb-a513-1ccdcad58b2c','square','EUR','CAPTURED','e34b4a8e-59ca-45ee-b57a-3ecafab2c254','local'),
('leg_01a2ce9e74225eec20ea371aa12b748718a095f1','5','ses_01a2ce9e74225eec20ea371aa12b7487','order-2f86193d-6126-4bbb-a513-1ccdcad58b2c','stripe','EUR','PENDING',NULL,'local'),
('leg_01a2ce9e749f1ca63ec0754471012aab6e18b414','3','ses_01a2ce9e749f1ca63ec0754471012aab','order-e182aaf8-80b0-4853-bf12-c24900573dba','square','EUR','CAPTURED','b7f6b469-30b6-45ff-b592-8217e236d09a','local'),
('leg_01a2ce9e749f1ca63ec0754471012aab72ae74de','5','ses_01a2ce9e749f1ca63ec0754471012aab','order-e182aaf8-80b0-4853-bf12-c24900573dba','stripe','EUR','HELD',NULL,'local'),
('leg_01a2ce9e756281002ddf0d836a8b7de5d127b9c0','11','ses_01a2ce9e756281002ddf0d836a8b7de5','order-9b6d6f28-6867-4bce-a25e-021dec7e0760','stripe','EUR','REFUNDING','1bd9f2b1-897d-4dcd-b126-1f7020d34e66','local'),
('leg_01a2ce9e756281002ddf0d836a8b7de5a1efcc95','6','ses_01a2ce9e756281002ddf0d836a8b7de5','order-9b6d6f28-6867-4bce-a25e-021dec7e0760','square','EUR','REFUNDED','40a635ab-3ce1-4e69-8f5d-a5c0dba19c21','local'),
('leg_01a2ce9e76f3fde50fcc526b9b8d5e805f95703d','8','ses_01a2ce9e76f3fde50fcc526b9b8d5e80','order-6755c911-d6cb-43ba-91e4-a665c7521083','square','EUR','REFUND_FAILED','64d5450c-a10a-4aac-be04-b24fc04800c5','local'),
('leg_01a2ce9e76f3fde50fcc526b9b8d5e80780635f4','8','ses_01a2ce9e76f3fde50fcc526b9b8d5e80','order-6755c911-d6cb-43ba-91e4-a665c7521083','stripe','EUR','CAPTURED','27d56bc7-c537-412a-9d3f-21d0131a7a2a','local'),
('leg_01a2ce9e77e2eaec46eed49d532dfdb9def4bee6','4','ses_01a2ce9e77e2eaec46eed49d532dfdb9','order-a541db5c-c2e1-4b00-990b-afb3bd77dbd4','titreo','EUR','PENDING',NULL,'local'),
('leg_01a2ce9e78d48f23b49e31cd333b41ab14540918','8','ses_01a2ce9e78d48f23b49e31cd333b41ab','order-0c7a9e4d-9662-43da-977f-3aee9742cbb0','stripe','EUR','CAPTURED','4b35d8d4-d0a6-4373-8727-758dbe1537a1','local'),
('leg_01a2ce9e78d48f23b49e31cd333b41abf992e7b1','6','ses_01a2ce9e78d48f23b49e31cd333b41ab','order-0c7a9e4d-9662-43da-977f-3aee9742cbb0','square','EUR','REFUNDING','c317fce7-c1a4-439d-8fdf-f217d46ec5bf','local');
delete from line;
insert into line overriding system value values
('square','line-1','capture','capture','gcact_9385d8b81','','EUR','400','0','400','400','EUR','1577959200000','','b4828548-a532-4d6f-8626-09741fad5f76','imp_01a2ce9e71c957f2c51464bbeed22f52');
delete from mikro_orm_migrations;
insert into mikro_orm_migrations overriding system value values
('1','machine-0001','2027-01-01 00:20:17.106+00'),
('2','machine-0002','2027-01-01 00:20:17.207+00'),
('3','machine-failover','2027-01-01 00:20:17.219+00'),
('4','machine-bodies','2027-01-01 00:20:17.242+00'),
('5','machine-parked','2027-01-01 00:20:17.301+00'),
('6','reconciliation-0001','2027-01-01 00:20:17.324+00'),
('7','reconciliation-0002','2027-01-01 00:20:17.408+00'),
('8','reconciliation-0003','2027-01-01 00:20:17.439+00'),
('9','reconciliation-withdrawals','2027-01-01 00:20:17.484+00'),
('10','reconciliation-0004-operators','2027-01-01 00:20:17.522+00'),
('11','reconciliation-downloads','2027-01-01 00:20:17.534+00'),
('12','reconciliation-finance','2027-01-01 00:20:17.555+00');
delete from moment;
insert into moment overriding system value values
('probed','2027-01-01 00:20:24.914+00');
delete from outbox;
delete from own_account;
insert into own_account overriding system value values
('house');
delete from receipt;
delete from relay;
delete from run;
delete from sample;
insert into sample overriding system value values
('2027-01-01 00:20:00+00','[{"name":"legato.outbox.oldest_age","value":0,"labels":{"service":"reconciliation"}},{"name":"legato.parked.count","value":0,"labels":{"service":"reconciliation","kind":"step"}},{"name":"legato.parked.count","value":0,"labels":{"service":"reconciliation","kind":"record"}},{"name":"legato.dead_letters.count","value":0,"labels":{"service":"reconciliation"}},{"name":"legato.dead_letters.oldest_age","value":0,"labels":{"service":"reconciliation"}},{"name":"legato.consumer.lag","value":0,"labels":{"service":"reconciliation","topic":"legato.legs.v1"}},{"name":"legato.consumer.stalled_age","value":0,"labels":{"service":"reconciliation","topic":"legato.legs.v1"}},{"name":"legato.consumer.gaps","value":0,"labels":{"service":"reconciliation","topic":"legato.legs.v1"}},{"name":"legato.reconciliation.age","value":0,"labels":{}},{"name":"legato.outbox.oldest_age","labels":{"service":"leg-psp"},"value":0},{"name":"legato.parked.count","labels":{"service":"leg-psp","kind":"step"},"value":0},{"name":"legato.parked.count","labels":{"service":"leg-psp","kind":"record"},"value":0},{"name":"legato.vault.old_key_rows","labels":{"service":"leg-psp"},"value":0},{"name":"legato.dead_letters.count","labels":{"service":"leg-psp"},"value":0},{"name":"legato.dead_letters.oldest_age","labels":{"service":"leg-psp"},"value":0},{"name":"legato.outbox.oldest_age","labels":{"service":"gift-card"},"value":0},{"name":"legato.parked.count","labels":{"service":"gift-card","kind":"step"},"value":0},{"name":"legato.parked.count","labels":{"service":"gift-card","kind":"record"},"value":0},{"name":"legato.vault.old_key_rows","labels":{"service":"gift-card","of":"cards"},"value":0},{"name":"legato.vault.old_key_rows","labels":{"service":"gift-card"},"value":0},{"name":"legato.dead_letters.count","labels":{"service":"gift-card"},"value":0},{"name":"legato.dead_letters.oldest_age","labels":{"service":"gift-card"},"value":0},{"name":"legato.outbox.oldest_age","labels":{"service":"session"},"value":0},{"name":"legato.parked.count","labels":{"service":"session","kind":"step"},"value":0},{"name":"legato.parked.count","labels":{"service":"session","kind":"record"},"value":0},{"name":"legato.dead_letters.count","labels":{"service":"session"},"value":0},{"name":"legato.dead_letters.oldest_age","labels":{"service":"session"},"value":0},{"name":"legato.consumer.lag","labels":{"service":"session","topic":"legato.legs.v1"},"value":0},{"name":"legato.consumer.stalled_age","labels":{"service":"session","topic":"legato.legs.v1"},"value":0},{"name":"legato.consumer.gaps","labels":{"service":"session","topic":"legato.legs.v1"},"value":0}]');
delete from shard_lease;
insert into shard_lease overriding system value values
('0','','1970-01-01 00:00:00+00'),
('1','','1970-01-01 00:00:00+00'),
('2','','1970-01-01 00:00:00+00'),
('3','','1970-01-01 00:00:00+00'),
('4','','1970-01-01 00:00:00+00'),
('5','','1970-01-01 00:00:00+00'),
('6','','1970-01-01 00:00:00+00'),
('7','','1970-01-01 00:00:00+00'),
('8','','1970-01-01 00:00:00+00'),
('9','','1970-01-01 00:00:00+00'),
('10','','1970-01-01 00:00:00+00'),
('11','','1970-01-01 00:00:00+00'),
('12','','1970-01-01 00:00:00+00'),
('13','','1970-01-01 00:00:00+00'),
('14','','1970-01-01 00:00:00+00'),
('15','','1970-01-01 00:00:00+00');
delete from tag;
insert into tag overriding system value values
('open','case_5f35fae28b3d6ca1f15eb838'),
('session:ses_01a2ce9e6dfbc4b6b92a0ec29868effb','case_5f35fae28b3d6ca1f15eb838');
delete from to_book;
reset session_replication_role;
select setval('entry_position_seq', 16);
select setval('mikro_orm_migrations_id_seq', 12);
select setval('to_book_id_seq', 18);
