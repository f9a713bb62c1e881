import { migration, type Schema } from '@legato/machine/postgres';

/** These tables are only ever read and written in batches, so they have no entity. Days are text, as YYYY-MM-DD. */
export const FINANCE_MIGRATION: Schema['migrations'][number] = migration(
  'reconciliation-finance',
  `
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
  `,
);
