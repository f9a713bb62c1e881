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
delete from claim;
delete from import;
insert into import values
('square','380b2da468b7f0d9002138a0dfcda9259301fe559a9b7c45bc138463706335d7','square.csv','local operator','2026-12-31 07:03:24.133+00','1','true','2020-01-02 10:00:00+00','2020-01-02 10:00:00+00');
delete from instance;
insert into instance values
('case_32da22b92debc150fc60a5e7','case','1','1','OPEN','{"subject":{"type":"unsettled","id":"1864c2db-b6df-4efa-972a-08a14d54ebe8"},"reference":"gcact_12e7928c1","legId":"leg_01a2cae9139824aa0d635695d243a101e5fb45cd","sessionId":"ses_01a2cae9139824aa0d635695d243a101","amount":{"minorUnits":4000,"currency":"EUR"},"kind":"AMOUNT_DIFFERS","summary":"Legato has a capture of 40.00 EUR, but its lines add up to 4.00 EUR.","account":"square","status":"OPEN","severity":"HIGH","owner":"payments","openedAt":1798700604316,"dueAt":1798787004316,"changedAt":1798700604316}',NULL,NULL,NULL,'2027-01-01 07:03:24.316+00');
delete from journal;
insert into journal values
('case_32da22b92debc150fc60a5e7','1','2026-12-31 07:03:24.316+00','RECONCILIATION',NULL,NULL,NULL,'[{"kind":"transition","text":"Opened: Legato has a capture of 40.00 EUR, but its lines add up to 4.00 EUR."}]');
delete from leg;
insert into leg values
('leg_01a2cae9139824aa0d635695d243a1017de7e2a1','8','ses_01a2cae9139824aa0d635695d243a101','order-877f39d3-7c9b-494e-b9c0-44563855c218','stripe','EUR','CAPTURED',NULL,NULL,NULL,NULL,'f645722a-b7a1-41c4-8ff4-31bb52bf1be1'),
('leg_01a2cae9139824aa0d635695d243a101e5fb45cd','3','ses_01a2cae9139824aa0d635695d243a101','order-877f39d3-7c9b-494e-b9c0-44563855c218','square','EUR','CAPTURED',NULL,NULL,NULL,NULL,'1864c2db-b6df-4efa-972a-08a14d54ebe8'),
('leg_01a2cae91c3ccc3d0b0d2716df07517141003c09','3','ses_01a2cae91c3ccc3d0b0d2716df075171','order-850d9c46-b9f3-49ac-9619-9103153d63e5','square','EUR','CAPTURED',NULL,NULL,NULL,NULL,'1d7eed99-7544-484b-b7c2-29e3e3155913'),
('leg_01a2cae91c3ccc3d0b0d2716df0751713ddbf916','8','ses_01a2cae91c3ccc3d0b0d2716df075171','order-850d9c46-b9f3-49ac-9619-9103153d63e5','stripe','EUR','CAPTURED',NULL,NULL,NULL,NULL,'e7b462de-bb86-4f4b-8bae-21a3292d5dd9'),
('leg_01a2cae92004f9643df74b815516025830a3420d','3','ses_01a2cae92004f9643df74b8155160258','order-d20c11c3-3840-4f56-8003-7688c452ac80','square','EUR','CAPTURED',NULL,NULL,NULL,NULL,'399ebf9b-3306-4c20-a3ef-3df2153c857e'),
('leg_01a2cae92004f9643df74b815516025843555e32','5','ses_01a2cae92004f9643df74b8155160258','order-d20c11c3-3840-4f56-8003-7688c452ac80','stripe','EUR','HOLD_FAILED',NULL,NULL,NULL,NULL,NULL),
('leg_01a2cae9223f2f20cf9c5c450fdee3a2949f2307','3','ses_01a2cae9223f2f20cf9c5c450fdee3a2','order-af2f0135-25bf-4f5a-994f-9b3ddc5b9a41','square','EUR','CAPTURED',NULL,NULL,NULL,NULL,'05c27636-ac55-4e03-aabe-b6076658e4ca'),
('leg_01a2cae9223f2f20cf9c5c450fdee3a2b2c96acb','5','ses_01a2cae9223f2f20cf9c5c450fdee3a2','order-af2f0135-25bf-4f5a-994f-9b3ddc5b9a41','stripe','EUR','PENDING','OUTCOME_UNKNOWN','6000','1798700606239','1798701526239',NULL),
('leg_01a2cae923bd5404f97a8d3d885ad890d2c1afc8','3','ses_01a2cae923bd5404f97a8d3d885ad890','order-df3b7c06-c4f7-44aa-b6d2-9eda34bd1b82','square','EUR','CAPTURED',NULL,NULL,NULL,NULL,'8cc9ec2c-8225-4720-82d9-21bd2745676f'),
('leg_01a2cae923bd5404f97a8d3d885ad89091b8b6ed','5','ses_01a2cae923bd5404f97a8d3d885ad890','order-df3b7c06-c4f7-44aa-b6d2-9eda34bd1b82','stripe','EUR','HELD','NEVER_CAPTURED','6000','1798700606650','1798959806650',NULL),
('leg_01a2cae92539136aec99bafd78d271bae36690a5','6','ses_01a2cae92539136aec99bafd78d271ba','order-52381c08-fe33-43da-9009-2dfaa021abbc','square','EUR','REFUNDED',NULL,NULL,NULL,NULL,'5d703a6e-a19e-40d6-860c-5e9164e05227'),
('leg_01a2cae92539136aec99bafd78d271ba50e10b0d','11','ses_01a2cae92539136aec99bafd78d271ba','order-52381c08-fe33-43da-9009-2dfaa021abbc','stripe','EUR','REFUNDING','OUTCOME_UNKNOWN','6000','1798700607352','1798787027352','2607e0f3-c4b2-4603-9bb9-ea121a0485e3'),
('leg_01a2cae928cfe4f256cf5027c22e1c679975d3a5','8','ses_01a2cae928cfe4f256cf5027c22e1c67','order-3a46f247-bd25-4dc1-b93b-02625450e435','stripe','EUR','CAPTURED',NULL,NULL,NULL,NULL,'2c9550f3-f409-46bd-bee1-4b6f1cfa0112'),
('leg_01a2cae928cfe4f256cf5027c22e1c67a0599b6e','8','ses_01a2cae928cfe4f256cf5027c22e1c67','order-3a46f247-bd25-4dc1-b93b-02625450e435','square','EUR','REFUND_FAILED','MONEY_OWED','4000','1798700608279','1798700608279','912235f5-8567-4b79-9081-9498c8fa44c1'),
('leg_01a2cae92bd6cfd2d553e24f1a3648ae60c75d8e','4','ses_01a2cae92bd6cfd2d553e24f1a3648ae','order-9486df85-8f23-4cc4-ae7e-b01855f735bd','titreo','EUR','PENDING','OUTCOME_UNKNOWN','4000','1798700608602','1798700608602',NULL),
('leg_01a2cae92ce0097f26c8a09f3021cbf0a100323f','8','ses_01a2cae92ce0097f26c8a09f3021cbf0','order-37c0f588-cb39-46fa-be09-45990e1b5e2d','stripe','EUR','CAPTURED',NULL,NULL,NULL,NULL,'78c35303-3862-4c0a-a26c-c0491da2eb40'),
('leg_01a2cae92ce0097f26c8a09f3021cbf06d02434a','5','ses_01a2cae92ce0097f26c8a09f3021cbf0','order-37c0f588-cb39-46fa-be09-45990e1b5e2d','square','EUR','REFUNDING','OUTCOME_UNKNOWN','4000','1798700609631','1798700629631','e6956268-623a-4862-b9bf-bf4e70aab3d3');
delete from line;
insert into line values
('square','line-1','capture','capture','gcact_12e7928c1','','EUR','400','0','400','400','EUR','1577959200000','','1864c2db-b6df-4efa-972a-08a14d54ebe8');
delete from mikro_orm_migrations;
insert into mikro_orm_migrations values
('1','machine-0001','2026-12-31 07:03:20.111+00'),
('2','reconciliation-0001','2026-12-31 07:03:20.111+00'),
('3','reconciliation-0002','2026-12-31 07:03:20.111+00');
delete from movement;
insert into movement values
('f645722a-b7a1-41c4-8ff4-31bb52bf1be1','leg_01a2cae9139824aa0d635695d243a1017de7e2a1','stripe','CAPTURE','pi_12e7928c1','EUR','6000','0','false','1798700602849','1798700603350',NULL),
('1864c2db-b6df-4efa-972a-08a14d54ebe8','leg_01a2cae9139824aa0d635695d243a101e5fb45cd','square','CAPTURE','gcact_12e7928c1','EUR','4000','400','false','1798700602614','1798700602723',NULL),
('1d7eed99-7544-484b-b7c2-29e3e3155913','leg_01a2cae91c3ccc3d0b0d2716df07517141003c09','square','CAPTURE','gcact_12e7928c2','EUR','4000','0','false','1798700604591','1798700604650',NULL),
('e7b462de-bb86-4f4b-8bae-21a3292d5dd9','leg_01a2cae91c3ccc3d0b0d2716df0751713ddbf916','stripe','CAPTURE','pi_12e7928c6','EUR','6000','0','false','1798700604788','1798700605139',NULL),
('399ebf9b-3306-4c20-a3ef-3df2153c857e','leg_01a2cae92004f9643df74b815516025830a3420d','square','CAPTURE','gcact_12e7928c3','EUR','4000','0','false','1798700605550','1798700605581',NULL),
('05c27636-ac55-4e03-aabe-b6076658e4ca','leg_01a2cae9223f2f20cf9c5c450fdee3a2949f2307','square','CAPTURE','gcact_12e7928c4','EUR','4000','0','false','1798700606103','1798700606140',NULL),
('8cc9ec2c-8225-4720-82d9-21bd2745676f','leg_01a2cae923bd5404f97a8d3d885ad890d2c1afc8','square','CAPTURE','gcact_12e7928c5','EUR','4000','0','false','1798700606469','1798700606529',NULL),
('5d703a6e-a19e-40d6-860c-5e9164e05227','leg_01a2cae92539136aec99bafd78d271bae36690a5','square','CAPTURE','gcact_12e7928c6','EUR','4000','0','false','1798700606901','1798700606918',NULL),
('2607e0f3-c4b2-4603-9bb9-ea121a0485e3','leg_01a2cae92539136aec99bafd78d271ba50e10b0d','stripe','CAPTURE','pi_12e7928c19','EUR','6000','0','false','1798700606935','1798700607131',NULL),
('ec8526a3-74b8-4b05-9c78-28cc7a79cc4e','leg_01a2cae92539136aec99bafd78d271bae36690a5','square','REFUND','gcact_12e7928c7','EUR','-4000','0','false','1798700607349','1798700607405',NULL),
('6ff97919-f043-4e5c-a0b9-030c3292f8d4','leg_01a2cae92539136aec99bafd78d271ba50e10b0d','stripe','REFUND','re_12e7928c24','EUR','-6000','0','false','1798700607352','1798700607352',NULL),
('912235f5-8567-4b79-9081-9498c8fa44c1','leg_01a2cae928cfe4f256cf5027c22e1c67a0599b6e','square','CAPTURE','gcact_12e7928c8','EUR','4000','0','false','1798700607804','1798700607827',NULL),
('2c9550f3-f409-46bd-bee1-4b6f1cfa0112','leg_01a2cae928cfe4f256cf5027c22e1c679975d3a5','stripe','CAPTURE','pi_12e7928c27','EUR','6000','0','false','1798700607879','1798700608075',NULL),
('e6956268-623a-4862-b9bf-bf4e70aab3d3','leg_01a2cae92ce0097f26c8a09f3021cbf06d02434a','square','CAPTURE','gcact_12e7928c9','EUR','4000','0','false','1798700608850','1798700608880',NULL),
('78c35303-3862-4c0a-a26c-c0491da2eb40','leg_01a2cae92ce0097f26c8a09f3021cbf0a100323f','stripe','CAPTURE','pi_12e7928c32','EUR','6000','0','false','1798700608926','1798700609232',NULL);
delete from outbox;
delete from receipt;
delete from relay;
delete from run;
delete from sample;
insert into sample values
('2026-12-31 07:03:00+00','[{"name":"legato.outbox.oldest_age","value":0,"labels":{"service":"reconciliation"}},{"name":"legato.dead_letters.count","value":0,"labels":{"service":"reconciliation"}},{"name":"legato.dead_letters.oldest_age","value":0,"labels":{"service":"reconciliation"}},{"name":"legato.consumer.lag","value":0,"labels":{"service":"reconciliation","topic":"legato.legs.v1"}},{"name":"legato.reconciliation.age","value":0,"labels":{}},{"name":"legato.outbox.oldest_age","labels":{"service":"leg-psp"},"value":0},{"name":"legato.vault.old_key_rows","labels":{"service":"leg-psp"},"value":0},{"name":"legato.dead_letters.count","labels":{"service":"leg-psp"},"value":0},{"name":"legato.dead_letters.oldest_age","labels":{"service":"leg-psp"},"value":0},{"name":"legato.outbox.oldest_age","labels":{"service":"gift-card"},"value":0},{"name":"legato.vault.old_key_rows","labels":{"service":"gift-card"},"value":0},{"name":"legato.dead_letters.count","labels":{"service":"gift-card"},"value":0},{"name":"legato.dead_letters.oldest_age","labels":{"service":"gift-card"},"value":0},{"name":"legato.outbox.oldest_age","labels":{"service":"session"},"value":0},{"name":"legato.dead_letters.count","labels":{"service":"session"},"value":0},{"name":"legato.dead_letters.oldest_age","labels":{"service":"session"},"value":0},{"name":"legato.consumer.lag","labels":{"service":"session","topic":"legato.legs.v1"},"value":0}]');
delete from shard_lease;
insert into shard_lease values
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
insert into tag values
('open','case_32da22b92debc150fc60a5e7'),
('session:ses_01a2cae9139824aa0d635695d243a101','case_32da22b92debc150fc60a5e7');
select setval('mikro_orm_migrations_id_seq', 3);
