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
-- legs-0001
create table vault (
        token text collate "C" primary key,
        key_id text not null,
        sealed bytea not null,
        created_at timestamptz not null
      );
      create index vault_key on vault (key_id);
      create table pause (account text primary key, paused_by text not null, paused_at timestamptz not null);
      create table tally (name text primary key, count bigint not null);
      create table serial (
        account text not null,
        key text collate "C" not null,
        number bigint not null,
        at bigint not null,
        uses int not null,
        primary key (key, account)
      );
-- legs-0002
create table leg (
        id text collate "C" primary key,
        session_id text collate "C" not null,
        merchant_id text not null,
        order_reference text collate "C" not null,
        account text not null,
        status text not null,
        amount bigint not null,
        currency text not null,
        created_at timestamptz not null,
        updated_at timestamptz not null
      ) with (fillfactor = 90);
      create index leg_merchant on leg (merchant_id, created_at);
      create index leg_order on leg (order_reference);

      create table movement (
        leg_id text collate "C" not null,
        number int not null,
        session_id text collate "C" not null,
        merchant_id text not null,
        account text not null,
        kind text not null,
        source text not null,
        destination text not null,
        amount bigint not null check (amount > 0),
        currency text not null,
        reference text,
        operation_id text,
        reverses int,
        provider_at timestamptz,
        booked_at timestamptz not null,
        origin text not null,
        primary key (leg_id, number)
      );
      create index movement_merchant on movement (merchant_id, booked_at);
      create function refuse_change() returns trigger language plpgsql
      as $$ begin raise exception 'A movement never changes'; end $$;
      create trigger movement_never_changes before update or delete on movement execute function refuse_change();

      create function store_legs(committed text[], changes json) returns text[] language plpgsql as $$
      begin
        with changed as (
          select * from json_to_recordset(changes) as c(
            id text, "sessionId" text, "merchantId" text, "orderReference" text, account text, status text,
            amount bigint, currency text, "createdAt" float8, "updatedAt" float8, movements json)
          where id = any(committed)
        ), legs as (
          insert into leg
          select id, "sessionId", "merchantId", "orderReference", account, status, amount, currency,
            to_timestamp("createdAt" / 1000), to_timestamp("updatedAt" / 1000)
          from changed
          on conflict (id) do update set status = excluded.status, amount = excluded.amount, updated_at = excluded.updated_at
        )
        insert into movement
        select id, number, "sessionId", "merchantId", account, kind, "from", "to", m.amount, currency, reference,
          "operationId", reverses, to_timestamp("providerAt" / 1000), to_timestamp(at / 1000), origin
        from changed, json_to_recordset(movements) as m(
          number int, kind text, "from" text, "to" text, amount bigint, reference text, "operationId" text,
          reverses int, "providerAt" float8, at float8, origin text);
        return committed;
      end $$;
      
    update instance i set wake_at = least(wake_at, now() + old.place * interval '4 ms')
    from (select id, row_number() over (order by id desc) as place from instance where kind = 'leg' and format < 2) old
    where i.id = old.id;
-- gift-card-0001
create table miss (subject text primary key, count int not null, until timestamptz not null);
-- gift-card-own-cards
create table card (
        id text collate "C" primary key,
        merchant_id text not null,
        digest text collate "C" not null,
        sealed bytea not null,
        last_four text collate "C" not null,
        status text not null,
        balance bigint not null check (balance >= 0),
        currency text not null,
        created_at timestamptz not null,
        expires_at timestamptz,
        replaced_by text,
        version int not null,
        constraint card_digest unique (digest, merchant_id)
      );
      create index card_merchant on card (merchant_id, id);
      create index card_last_four on card (last_four);
      create index card_expiring on card (expires_at) where expires_at is not null and status in ('ACTIVE', 'BLOCKED');

      create table card_entry (
        card_id text collate "C" not null,
        number int not null,
        merchant_id text not null,
        kind text not null,
        amount bigint not null,
        currency text not null,
        at timestamptz not null,
        key text collate "C",
        fingerprint text,
        actor text,
        note text,
        session_id text,
        leg_id text collate "C",
        primary key (card_id, number)
      );
      create index card_entry_at on card_entry (at);
      create unique index card_entry_key on card_entry (key) where key is not null;
      create index card_entry_leg on card_entry (leg_id) where leg_id is not null;
      create trigger card_entry_never_changes before update or delete on card_entry execute function refuse_change();

      create table card_import (
        merchant_id text not null,
        key text not null,
        fingerprint text not null,
        primary key (merchant_id, key)
      );
      create table card_key (name text primary key, key_id text not null, sealed bytea not null);
set session_replication_role = replica;
delete from card;
delete from card_entry;
delete from card_import;
delete from card_key;
delete from claim;
delete from gap;
delete from instance;
insert into instance overriding system value values
('leg_01a2ce9e6dfbc4b6b92a0ec29868effb930aa506','leg','2','2','CAPTURED',NULL,NULL,NULL,NULL,NULL,'955865442','0',E'\\x78bb653a6ec9cd9a4d4f23310c867f51a4248e1dfbca890ba81212abe596c48976a1da227168777ffd0a86d2ced096b4888faba5496c2713db7a9f9dba8b4bbe54a9a42d9790298b4fb6162f4c5c5bcb023625b474ac38ffc6b2d35177be2869be6bde7d321894a631321807c226782d466c7326055f154b04b278a4d43f8c77939973ed754d3905f1850b55f1091c17ab9a7b69809fc15ecceaedb53ac0abd93994e5fdd9fdec5f76777fafe3e5eaf76279b35cfdb8b9bafbf5b00d0e4c26ce281cc9b3134f74323df090fe685eac3a208297ed00f0b02c35f8f9f150c1b0cfb864e6c09e31b04908de04a566983c192b31b896145ba49d62bb00a37266b72eba9b78637cafaad4e9d51e6a6188f3585d23ee9335c607b9963826c7bb963bc6e68df4f16c477ab26f756be3b49d403d6c0ee28bf18769245f86426c65a4a36a00ba982850ab8248ead407000b10d03a4f0aa6d8c05a536d9a996b737bca4c41016116e359d1045bc048846c8ae4ac36e7ca48fb7bb713bd38d4ec8dafe2b194c667a7e5953a33fcc507f08fbe47e271991d9848dfc707949ebee7ee5b27fa15abd2f9ecf6f22c9dcb9dc4bcfc077eb7c525'),
('leg_01a2ce9e72586f6b340476f46d33361268ddfdcc','leg','2','2','CAPTURED',NULL,NULL,NULL,NULL,NULL,'2135433038','0',E'\\x78bb653a6ec9cd9a4d6b1c310c867f91c19625593e26a10d21219796527209f2c8a690afc39250f2eb4b33ddeece6477e3ddd2a657c1d892ecb124de67a3ee1214869a6b02126e5c227a4cdc902dc6c80158cc9a0dc3bee2fc1bcbce47dddb87416f37cdbb2f06872dd7a17074962b396416a7d99ae3c8959421d4807b4afde378379b397f7bcd7528425115b0c52c5aaaf9547a690039395e5c14ba72777679a99f9feebe1d7dc58b7cd63e3d1f7f7cbc793ee30fe7f2e5b45d9f2cd6c181d9c499b22406010f3e1f4c0f2cf4decac3f70e8860b55da0ddb2d4e8e7df870ac67da62533aa8a6a2a2e13a0432576e2253ba868057c0baab2516ccf51c8a4082c8bee2a5ef07faa2a757ab5855a18e3dc57d748db648de9412e258ed9f12ee58ea979257dfcb2537ab1af756bd3b41d403dac0ee29df1877924ef8642ac65a4a36a486bec8d2c3619720950944aac010138916173602464aca97000a9b2a5cc9827248fea1a567448a24e3898cbd092b14f86396cefdd0ef46257b337bd8afb521aff3a2dafd499f12fde817ff43d123f97d98089f47dbc43e9e97beefeeb44bf62553a9fdd5e9ea573b98398971f4b4bc5af'),
('leg_01a2ce9e72eb8856aa037ef7cb9c6839c0a42a9c','leg','2','2','CAPTURED',NULL,NULL,NULL,NULL,NULL,'2088365613','0',E'\\x78bb653a6ec9cd9ac18e13310c869f2852e238b17d0421ad84e0b2ed899be32480a8b64848b0e2e9113b947666db6e5a04cbd5d224b693896dfddf51dd2528589346d00a73caaa3e52eb64452c7314f38aa062978af34f2cbb1c75375bd3cdb179f7c1e01a2b6356ef2c6975d8a93829c59c1702aa48928a5e28f54fe3dd62e6dc791d213491c225560c08398bc556cb280db0721ffbfdfaf6c3cb4ff6ed85e6cfb795da5d464eaf6e5ebf5b7f5d6dde7e4fdbd5fb37eb1b3e0407161327095306061f99aea607bee85d2ddbfb0188e0f776189e90a5263fff3e5430ed332f99ad015596eab2f5e630013a29dd3b82d053979a2cf7a362bb444e950bc75dd1ddc78bf14f55a541af4e500b539c97ea1a744ad6981fe44ee2581cef4eee989bf7d2c72f7ba207fb41b7364fdb15d4c3fe209e197f5846f26c28c4414606aa06f412cc0303282b12b70cdd879a3b486d3e9b4b412c232b71ad5a0b9d283354aad55c923349e0d0449d2644d7985b80089e3d9eeeddaef4e25cb337bf8a97521aff3a2d8fd499e92f3e837f8c3d123f973982898c7d7c46e9197beefeeb443f6255069fdd519e6570b9ab98971fbfaecbee'),
('leg_01a2ce9e74225eec20ea371aa12b7487185b4496','leg','2','2','CAPTURED',NULL,NULL,NULL,NULL,NULL,'208642493','0',E'\\x78bb653a6ec9cd9acb4e03310c45bf2852e2d8792c41425d21168004ec6c27231055bba840c0d723180a9da12d69118fada5496c2713dbba67adeee218b4e61a11806a55b0957d74cc0e24628a2e9120e6b0ab38ffc5b2e351773a579eae9b775f0d06ba145cf6c50407c1a0881826e78d532dca859280ee28f5f7e3dd68e67cf79a3cc68e817272210a79002bc1b5d200f3eb7babe574729966d3a39b43b693b3738483e3a78b6ba0c7c9d9d51d85b480db70b2580507461367cc2906486043f67bd3030b9e15993f3440042bdbc5edb254efe7cf4305fd3ec392593d0a72aa86b2b241aad5084536be2a772ca040b8566ccf3e514992705974dfe38dd67f57556af46a03b5d0c7b9abae1137c91ac3835c4a1ca3e35dca1d43f387f4f166a7f86a5fe9d68669db837af838883fc61fc691fc190ab1929186aa5144815c177c21b0a4840e8a64ec02b37700c5d49c414ac24a914252dd50663c54f18cce68e060105d346cc91a27b64bb1749aa9dbdcbbede9c5b6666f781577a5347e3b2d9fd499fe2fde827fb43d122fcbacc144da3edea2f4b43d77ff3ad19f5895c667b79567695c6e2fe6e51963bccc21'),
('leg_01a2ce9e749f1ca63ec0754471012aab6e18b414','leg','2','2','CAPTURED',NULL,NULL,NULL,NULL,NULL,'1123775613','0',E'\\x78bb653a6ec9cd9adb4e1c310c869f2892933889735b011248d05e2c527b69671c41855824444b79fa6a992ebb33cc2cd9ad0abdb53439d8191ff47f93ba8b6557346bc25c6de1e8b5400a88c98275cc12d592a0c57dc5f937961d8fba37cbc23753f3eeb3c1a825c75cc9100818a4e08d54eb4c71980142f29df09e527f3fde8d66ce9753b3a2f3b1eb8a074f1893c31c105b69802f5f7fe6a7ebd3c5d1f2e951aee5d7e74f27973fce16e66ef970ac1747dff8f64eaf2e1fcebf2fca3638309a3853a6141d394879821ee8f3f95b32d43ddf76b27c6c60085e762398692f879efbf74c41bfcfb0624aaa513066e341a2c150ab91909d216793ae22069927b5f6ec29742414d6357773df18fe56546a3cd50cb4d0df735f5923cda91ac340ae158e5178d76ac7d0bc513efed8437ab66f356b43b71d003d6c02f1c1f4c3f8261f46426c79a4a168582996b028ba582d00817a26e4ea6a964025996aade68e2d8b0b802a335506c54a5548866495528b57934b0a865583baa25d7130dfba1d788a5dbddef029ee0b69bcb75b5e8933fd5fbc83fe684b12ab65262891b68f77083d6de9eebf76f42b54a531edb6e22c8dcb1d84bcfc06815eca18'),
('leg_01a2ce9e756281002ddf0d836a8b7de5a1efcc95','leg','4','2','REFUNDED',NULL,NULL,NULL,NULL,NULL,'1550283271','0',E'\\x78bb653a6ec9cd5b4d6fd43010fd2fdc2d796c8fed39c2819e0a0841518fb6c796102bf6502ae881ff8e36db64f3b971b6057ab514dbf3f2c69ec97b99d55d20a894293bb4ca83948ab948f6da061f1d670c904b4a845bc5f99569c7adee6e9fc26eaedf6d060445cbb6282facb74e9898b2080ab3900a382797a5b372a3d47f6cef463d67b76bef3412b02680cc81154929c9d5ba017ede7e067c48ef6f3e84eb4f776fbfddc397abeb2bba7fe76f7f7c7cb37b607b23beee55dabdbeeb1b07461da723efacf2ea00dfc5ee81bbf09de3fe578589a0b79ceb5507ad956502dddf37151cd7195e994606ab3144a1530661b225e10bb2089824c7009414cc8aeda43db28fdeb697ee295eb05b4b81ce47f418496ff34d306d64e722612d5df2114576ac84898144a41205530c883a33c8743692031d279ea496c11690b2f74ecb430a13492c19b59a040fce54571f7d5bd5fa3a675c574738d69c5730d92beadf0bb25e252d166c23c7fd6c1596dc92ae34cca456631ae557ab370d874fdad3e338fa66bc572e0f797b81ede494095d7f50c9c531fb2f61df93200758c51c50cf60de8c4e316f8667306fc6e7306fd2e50998bbffedf919b3a75223ec7c8cafa625f914d18569c716c8d5055642787c19dd5a5514ac0873138ee34d0c6551bb288baa67f251f5b379bde4240b89080d5909321648a88d8c3e64e30a82cd824911962275e0c25696851a552b64208582354461bc0311934491c92515a4d54c7ab9f1cbd17a170246082453b25a13b162859163d4510bef75209d2424504054d63bc5e131bad5e275e18626b0d844c61383f03e923026191182b242b15294b59356ea5969f7781c9ef18ed55d708769663c66750f9f9189eb6aa5170df4c4e8565932d49ae12aa7bbc03037d72c0fcfdbad74ffd7a740ff3b4b691ce32d514fbef153555157497454efbea09c50eb5f26836cead6a82b7846e9b4f1e9997c329bcaef17fd26bb7cda88ca6a426d9d6f9251ddff079750aa3fdf805e7d4ef5ca84e397953f62bcffd1'),
('leg_01a2ce9e77e2eaec46eed49d532dfdb9def4bee6','leg','3','2','PENDING',NULL,NULL,NULL,NULL,NULL,'234845638','0',E'\\x78bb653a6ec9cd5a5d6fda3014fd2f7d9e25dbf1d77d2d45152b0a122b5af754d9bed7eab614b6d16a537ffd14028440424357ad7db5921be7383af7dc9cd3eabb082f2301594b923c4565885001ea4c62c2004849052273aa39ff4cd9fd51b758445fb4cdbbab05e6b5121874645192602a70ce0078603e852ca0b5185035c4e8c3d7875fb43866f954e3dddeccb9d9b5e35a40722971eead8f52280e3ce9be69007173a3ee2e97788d97c5791a8ca75ff2d9f06e3e1a7ffcf1641ebf15f74f63f5d38d06f67eb41b1cd89b382d386ba493c228f7e2f4c0d2cf312cfef40811d48f83ddf9bffebdd444ee994c412f33c6058c109d65990e91295e9ea871c0b22023279f710bd86df657fb682a96597e954f3ee7671fce68197d51be5cd5fabadc01db650e34e1d81805db5527f98e69d0bcb83610d6ebdaadd66bcdc37b98096b2555868686d3e9eda7c9e06a785df5cb52c8ef3e7755ff15cc86517e7b31999d3746eafafcb74cb78a1f6db44b8d08cf8ef803ea5503057de408f9181cd71c955019ca488264b481d0082d6cb4cc444030c12823c0a5041d742c30f1043631e4884ca1b42c44ad59e635698da82d40b7c679e12e8e89a2e6c7766a9ae17fc372e062ac89b722e8b698443f5628cbb4c429fadd7cc411d9a26bcdbf75f7b703fa20d3d19367d7503ecebfcf17bfcb13d9e39eb60c48cfd2352f77c9bf268f1c70cd3b86bbee3427c2b212657f01813dd8c7'),
('leg_01a2ce9e76f3fde50fcc526b9b8d5e805f95703d','leg','5','2','REFUND_FAILED',NULL,NULL,NULL,NULL,NULL,'659269736','0',E'\\x78bb653a6ec9cd5b4d6f133110fd2f3d63c91f637b7c6c4b4414e0002d975eaaf5d806d4420f15123df0df5176935def4712ef56d05e2d65ec9d37337ee379999cbb884a5274d19aa452889a27222d8d771e838ec87572da7215e60ee74f981db6baf70f54dd4ff5bbf50233566b7242b060c83350be624e446095319aac9682a39a39ea6fdabb41cfb93fb595167508c62a278d7449820223b0540d401bf3956fd6f4711d371faebeaddc06957dc4ef37d74f6b7677f3e3fcf2fe4918b810efee72e1c0a0e3b40ead91280548b5583df058fd0cfee177818820dbce65ec60a75b69b42923fffd7b6541b34fffde341034684eac12bc625055c47ce4c0bc84441c9073d2931377a75007f488fb9bb7fb68a58b6fe15c5ed4468cb509032a348992f0842a89a8e471f551f36da71448627856cdf99f03e3ad42cf1c904f34e7993b60b187e62bfd88dacf5a0671b69fbbf497bb19cc6e5d63bd9ed1c63e740be4175d30b43cd93890c98bc0b8558281b69e39530586a98a5e26e102cf2a618be74819763a2a8eb97c27f73acb7470db3a73db3cba85834008711209bddd6d8444bd3a46a25e9e40a25e9f4242430912bb16e1e2fcedede7d5a72fababeb9716c20c43a97070d68afbcec63c75ecc8036687f5f5b8f5ade66f6c1efaa72e0ac1822feb0e356fff4593c1cc9c54cb654579529f66603ea1b3d11ab2a01da21141eb0ac8bbe020444c8c04d4e44291495a923840d974704881048b5e2283c48139c925432312b7964715dce13e88b4e4e85c2012a1725cba104929e900401349cf12ba2d0791bc2205c9d0e9c6a95f4de72a9e161e68e4161595b5448629f28a01979639e323c3e882b202811a9c4693cea62a1e915295dd735b331392abb21f1f999a96b18657ede891eeab9039946ac30acd2dd08f4df58efd4a3b37dcff7715c89f1d522da0de076a27a3eec84519a16843bd7d50e8bc96df24bd6c6af728e33d83749af9eb897c82117cdbd2ff8c7c7a3924db7c9ae9958c9efe6a80cf79519e59730d5fae5797ef1bd07becb17e95da6bf8a787eefd9b7d78f9bf621476ff4710cff15bc7be476e6bffd9b0243bdf9cede8542f4df3dc1cb2aee6d5e62fadc81b58'),
('leg_01a2ce9e78d48f23b49e31cd333b41abf992e7b1','leg','18','2','REFUNDING',NULL,NULL,NULL,NULL,'2027-01-01 00:20:26.429+00','2057542400','0',E'\\x7b227374617465223a7b226964223a226c65675f30316132636539653738643438663233623439653331636433333362343161626639393265376231222c226b696e64223a22474946545f43415244222c226f72646572223a7b2273657373696f6e4964223a227365735f3031613263653965373864343866323362343965333163643333336234316162222c226d65726368616e744964223a226c6f63616c222c226f726465725265666572656e6365223a226f726465722d30633761396534642d393636322d343364612d393737662d336165653937343263626230222c226163636f756e74223a22737175617265222c2263757272656e6379223a22455552222c22616d6f756e74223a343030302c22746f6b656e223a227661756c745f3031613263653965373865373533663832393965326336346663373339333966222c2272657475726e55726c223a22222c2263617264223a7b2266696e6765727072696e74223a224f6d57395073666668796c66775a6d75646e5641372d6159446f4e2d4174357677377537597865316c5963222c2262616c616e6365223a343030302c22726561644174223a313739383736323832313837337d2c2263617074757265734c61746572223a66616c73652c2268617346616c6c6261636b223a66616c73657d2c22656e64706f696e74223a2273616e64626f78222c226f70656e7357697468223a224445424954222c22637265617465644174223a313739383736323832313930372c22737461747573223a22524546554e44494e47222c22616d6f756e74223a343030302c22696e74656e74223a22636f6c6c656374222c226d6f76656d656e7473223a5b7b226e756d626572223a312c226b696e64223a224445424954222c2266726f6d223a224255594552222c22746f223a224d45524348414e54222c22616d6f756e74223a343030302c226f7065726174696f6e4964223a2263333137666365372d633161342d343339642d386664662d663231376434366563356266222c227265666572656e6365223a2267636163745f393338356438623839222c226174223a313739383736323832313933322c226f726967696e223a2250524f56494445525f5245504c59227d5d2c2270726f6d69736573223a5b7b226964223a227265665f3031613263653965376136356165336630346636633032313938393365666534222c22707572706f7365223a22524546554e44222c22616d6f756e74223a343030302c2265787465726e616c223a66616c73652c2261667465724d6f76656d656e74223a312c226174223a313739383736323832323235357d5d2c226f7065726174696f6e73223a5b7b226964223a2263333137666365372d633161342d343339642d386664662d663231376434366563356266222c226b696e64223a224445424954222c22616d6f756e74223a343030302c227068617365223a7b226973223a22535543434545444544227d2c2273656e6473223a312c2273656e64734c656674223a372c227472696573223a312c22637265617465644174223a313739383736323832313930372c226475654174223a313739383736323832313930372c2273656e744174223a313739383736323832313930372c226c616e64734279223a313739383736323835383930372c22636c6f7365644174223a313739383736323832313933322c227265706f727465644174223a302c226c61737443616c6c223a2273656e64222c227265666572656e6365223a2267636163745f393338356438623839227d2c7b226964223a2232353739306434662d613562322d346538632d623564632d366130333064343762663534222c226b696e64223a22524546554e44222c2270726f6d6973654964223a227265665f3031613263653965376136356165336630346636633032313938393365666534222c22616d6f756e74223a343030302c227068617365223a7b226973223a2253454e44494e47227d2c2273656e6473223a302c2273656e64734c656674223a31322c227472696573223a382c22637265617465644174223a313739383736323832323235352c226475654174223a313739383736323832363432392c2273656e744174223a313739383736323832343439322c226c616e64734279223a313739383736323836313439322c22636c6f7365644174223a302c227265706f727465644174223a302c226c61737443616c6c223a2273656e64227d5d2c22756e626f6f6b6564223a5b5d2c22636c61776261636b73223a5b5d2c226561726c79223a5b5d2c227472616e736974696f6e73223a5b7b226b696e64223a22535441545553222c22737461747573223a224341505455524544222c226f726967696e223a2250524f56494445525f5245504c59222c226174223a313739383736323832313933322c22726566756e644964223a22227d2c7b226b696e64223a22535441545553222c22737461747573223a22524546554e44494e47222c226f726967696e223a22415049222c226174223a313739383736323832323235352c22726566756e644964223a22227d5d2c2276657273696f6e223a32302c226c617374436f6d6d616e64223a322c2263616c6c73223a392c226c6f6f6b65644174223a302c226c6f6f6b55704661696c75726573223a302c226c6f6f6b55704661696c65644174223a302c227265666572656e6365223a2267636163745f393338356438623839227d2c227472616365436f6e74657874223a7b227472616365706172656e74223a2230302d39336338313762386339363665656430613935623333653733303134643861302d346334303535616132643564663261322d3031222c226964656d706f74656e63794b6579223a2265383735363239302d373931332d346261622d386331342d616437613330643566306337227d2c2266697273745472616365706172656e74223a2230302d66636162396635626433643731636363613830386364306563643661633136642d303735313261633433386436336665352d3031222c22726563656e74223a5b7b2276657273696f6e223a31342c226174223a313739383736323832333031332c226f726967696e223a2250524f56494445525f5245504c59222c227472616365436f6e74657874223a7b227472616365706172656e74223a2230302d39336338313762386339363665656430613935623333653733303134643861302d346334303535616132643564663261322d3031222c226964656d706f74656e63794b6579223a2265383735363239302d373931332d346261622d386331342d616437613330643566306337227d2c226e6f746573223a5b5b22616e73776572222c22524546554e44222c2232353739306434662d613562322d346538632d623564632d366130333064343762663534222c2273656e64222c226465666572726564222c22706175736564225d5d7d2c7b2276657273696f6e223a31352c226174223a313739383736323832333531312c226f726967696e223a2254494d4552222c227472616365436f6e74657874223a7b227472616365706172656e74223a2230302d39336338313762386339363665656430613935623333653733303134643861302d346334303535616132643564663261322d3031222c226964656d706f74656e63794b6579223a2265383735363239302d373931332d346261622d386331342d616437613330643566306337227d2c226e6f746573223a5b5b2273656e64222c22524546554e44222c2232353739306434662d613562322d346538632d623564632d366130333064343762663534222c312c22225d5d7d2c7b2276657273696f6e223a31362c226174223a313739383736323832333531382c226f726967696e223a2250524f56494445525f5245504c59222c227472616365436f6e74657874223a7b227472616365706172656e74223a2230302d39336338313762386339363665656430613935623333653733303134643861302d346334303535616132643564663261322d3031222c226964656d706f74656e63794b6579223a2265383735363239302d373931332d346261622d386331342d616437613330643566306337227d2c226e6f746573223a5b5b22616e73776572222c22524546554e44222c2232353739306434662d613562322d346538632d623564632d366130333064343762663534222c2273656e64222c226465666572726564222c22706175736564225d5d7d2c7b2276657273696f6e223a31372c226174223a313739383736323832343439322c226f726967696e223a2254494d4552222c227472616365436f6e74657874223a7b227472616365706172656e74223a2230302d39336338313762386339363665656430613935623333653733303134643861302d346334303535616132643564663261322d3031222c226964656d706f74656e63794b6579223a2265383735363239302d373931332d346261622d386331342d616437613330643566306337227d2c226e6f746573223a5b5b2273656e64222c22524546554e44222c2232353739306434662d613562322d346538632d623564632d366130333064343762663534222c312c22225d5d7d2c7b2276657273696f6e223a31382c226174223a313739383736323832343439392c226f726967696e223a2250524f56494445525f5245504c59222c227472616365436f6e74657874223a7b227472616365706172656e74223a2230302d39336338313762386339363665656430613935623333653733303134643861302d346334303535616132643564663261322d3031222c226964656d706f74656e63794b6579223a2265383735363239302d373931332d346261622d386331342d616437613330643566306337227d2c226e6f746573223a5b5b22616e73776572222c22524546554e44222c2232353739306434662d613562322d346538632d623564632d366130333064343762663534222c2273656e64222c226465666572726564222c22706175736564225d5d7d5d7d');
delete from journal;
insert into journal overriding system value values
('leg_01a2ce9e78d48f23b49e31cd333b41abf992e7b1','1','2027-01-01 00:20:21.907+00','API',NULL,'00-fcab9f5bd3d71ccca808cd0ecd6ac16d-07512ac438d63fe5-01','6caf378f-a86a-4878-b05e-925c5987f600','[["start",4000,"square"],["begun","DEBIT","c317fce7-c1a4-439d-8fdf-f217d46ec5bf",4000],["send","DEBIT","c317fce7-c1a4-439d-8fdf-f217d46ec5bf",1,""]]'),
('leg_01a2ce9e78d48f23b49e31cd333b41abf992e7b1','2','2027-01-01 00:20:21.932+00','PROVIDER_REPLY',NULL,'00-fcab9f5bd3d71ccca808cd0ecd6ac16d-07512ac438d63fe5-01','6caf378f-a86a-4878-b05e-925c5987f600','[["answer","DEBIT","c317fce7-c1a4-439d-8fdf-f217d46ec5bf","send","succeeded",""],["phase","DEBIT","c317fce7-c1a4-439d-8fdf-f217d46ec5bf","SUCCEEDED",""],["status","PENDING","CAPTURED",""]]'),
('leg_01a2ce9e78d48f23b49e31cd333b41abf992e7b1','3','2027-01-01 00:20:22.255+00','API',NULL,'00-93c817b8c966eed0a95b33e73014d8a0-4c4055aa2d5df2a2-01','e8756290-7913-4bab-8c14-ad7a30d5f0c7','[["refund",4000],["promised","REFUND","ref_01a2ce9e7a65ae3f04f6c0219893efe4",4000],["status","CAPTURED","REFUNDING",""],["begun","REFUND","25790d4f-a5b2-4e8c-b5dc-6a030d47bf54",4000],["send","REFUND","25790d4f-a5b2-4e8c-b5dc-6a030d47bf54",1,""]]'),
('leg_01a2ce9e78d48f23b49e31cd333b41abf992e7b1','4','2027-01-01 00:20:22.265+00','PROVIDER_REPLY',NULL,'00-93c817b8c966eed0a95b33e73014d8a0-4c4055aa2d5df2a2-01','e8756290-7913-4bab-8c14-ad7a30d5f0c7','[["answer","REFUND","25790d4f-a5b2-4e8c-b5dc-6a030d47bf54","send","deferred","paused"]]'),
('leg_01a2ce9e78d48f23b49e31cd333b41abf992e7b1','5','2027-01-01 00:20:22.307+00','TIMER',NULL,'00-93c817b8c966eed0a95b33e73014d8a0-4c4055aa2d5df2a2-01','e8756290-7913-4bab-8c14-ad7a30d5f0c7','[["send","REFUND","25790d4f-a5b2-4e8c-b5dc-6a030d47bf54",1,""]]'),
('leg_01a2ce9e78d48f23b49e31cd333b41abf992e7b1','6','2027-01-01 00:20:22.32+00','PROVIDER_REPLY',NULL,'00-93c817b8c966eed0a95b33e73014d8a0-4c4055aa2d5df2a2-01','e8756290-7913-4bab-8c14-ad7a30d5f0c7','[["answer","REFUND","25790d4f-a5b2-4e8c-b5dc-6a030d47bf54","send","deferred","paused"]]'),
('leg_01a2ce9e78d48f23b49e31cd333b41abf992e7b1','7','2027-01-01 00:20:22.361+00','TIMER',NULL,'00-93c817b8c966eed0a95b33e73014d8a0-4c4055aa2d5df2a2-01','e8756290-7913-4bab-8c14-ad7a30d5f0c7','[["send","REFUND","25790d4f-a5b2-4e8c-b5dc-6a030d47bf54",1,""]]'),
('leg_01a2ce9e78d48f23b49e31cd333b41abf992e7b1','8','2027-01-01 00:20:22.363+00','PROVIDER_REPLY',NULL,'00-93c817b8c966eed0a95b33e73014d8a0-4c4055aa2d5df2a2-01','e8756290-7913-4bab-8c14-ad7a30d5f0c7','[["answer","REFUND","25790d4f-a5b2-4e8c-b5dc-6a030d47bf54","send","deferred","paused"]]'),
('leg_01a2ce9e78d48f23b49e31cd333b41abf992e7b1','9','2027-01-01 00:20:22.547+00','TIMER',NULL,'00-93c817b8c966eed0a95b33e73014d8a0-4c4055aa2d5df2a2-01','e8756290-7913-4bab-8c14-ad7a30d5f0c7','[["send","REFUND","25790d4f-a5b2-4e8c-b5dc-6a030d47bf54",1,""]]'),
('leg_01a2ce9e78d48f23b49e31cd333b41abf992e7b1','10','2027-01-01 00:20:22.583+00','PROVIDER_REPLY',NULL,'00-93c817b8c966eed0a95b33e73014d8a0-4c4055aa2d5df2a2-01','e8756290-7913-4bab-8c14-ad7a30d5f0c7','[["answer","REFUND","25790d4f-a5b2-4e8c-b5dc-6a030d47bf54","send","deferred","paused"]]'),
('leg_01a2ce9e78d48f23b49e31cd333b41abf992e7b1','11','2027-01-01 00:20:22.724+00','TIMER',NULL,'00-93c817b8c966eed0a95b33e73014d8a0-4c4055aa2d5df2a2-01','e8756290-7913-4bab-8c14-ad7a30d5f0c7','[["send","REFUND","25790d4f-a5b2-4e8c-b5dc-6a030d47bf54",1,""]]'),
('leg_01a2ce9e78d48f23b49e31cd333b41abf992e7b1','12','2027-01-01 00:20:22.728+00','PROVIDER_REPLY',NULL,'00-93c817b8c966eed0a95b33e73014d8a0-4c4055aa2d5df2a2-01','e8756290-7913-4bab-8c14-ad7a30d5f0c7','[["answer","REFUND","25790d4f-a5b2-4e8c-b5dc-6a030d47bf54","send","deferred","paused"]]'),
('leg_01a2ce9e78d48f23b49e31cd333b41abf992e7b1','13','2027-01-01 00:20:23.003+00','TIMER',NULL,'00-93c817b8c966eed0a95b33e73014d8a0-4c4055aa2d5df2a2-01','e8756290-7913-4bab-8c14-ad7a30d5f0c7','[["send","REFUND","25790d4f-a5b2-4e8c-b5dc-6a030d47bf54",1,""]]');
delete from leg;
insert into leg overriding system value values
('leg_01a2ce9e6dfbc4b6b92a0ec29868effb930aa506','ses_01a2ce9e6dfbc4b6b92a0ec29868effb','local','order-59fd7783-1398-42dc-90f1-a42ed5c73605','square','CAPTURED','4000','EUR','2027-01-01 00:20:19.335+00','2027-01-01 00:20:19.377+00'),
('leg_01a2ce9e72586f6b340476f46d33361268ddfdcc','ses_01a2ce9e72586f6b340476f46d333612','local','order-4f9ecb63-d9e5-4668-a9df-636e5a621e14','square','CAPTURED','4000','EUR','2027-01-01 00:20:20.215+00','2027-01-01 00:20:20.22+00'),
('leg_01a2ce9e72eb8856aa037ef7cb9c6839c0a42a9c','ses_01a2ce9e72eb8856aa037ef7cb9c6839','local','order-e8a846a0-c5ad-4f7b-9bbc-09727d4795ba','square','CAPTURED','4000','EUR','2027-01-01 00:20:20.411+00','2027-01-01 00:20:20.443+00'),
('leg_01a2ce9e74225eec20ea371aa12b7487185b4496','ses_01a2ce9e74225eec20ea371aa12b7487','local','order-2f86193d-6126-4bbb-a513-1ccdcad58b2c','square','CAPTURED','4000','EUR','2027-01-01 00:20:20.697+00','2027-01-01 00:20:20.703+00'),
('leg_01a2ce9e749f1ca63ec0754471012aab6e18b414','ses_01a2ce9e749f1ca63ec0754471012aab','local','order-e182aaf8-80b0-4853-bf12-c24900573dba','square','CAPTURED','4000','EUR','2027-01-01 00:20:20.808+00','2027-01-01 00:20:20.865+00'),
('leg_01a2ce9e756281002ddf0d836a8b7de5a1efcc95','ses_01a2ce9e756281002ddf0d836a8b7de5','local','order-9b6d6f28-6867-4bce-a25e-021dec7e0760','square','REFUNDED','4000','EUR','2027-01-01 00:20:21.007+00','2027-01-01 00:20:21.174+00'),
('leg_01a2ce9e76f3fde50fcc526b9b8d5e805f95703d','ses_01a2ce9e76f3fde50fcc526b9b8d5e80','local','order-6755c911-d6cb-43ba-91e4-a665c7521083','square','REFUND_FAILED','4000','EUR','2027-01-01 00:20:21.429+00','2027-01-01 00:20:21.545+00'),
('leg_01a2ce9e77e2eaec46eed49d532dfdb9def4bee6','ses_01a2ce9e77e2eaec46eed49d532dfdb9','local','order-a541db5c-c2e1-4b00-990b-afb3bd77dbd4','titreo','PENDING','4000','EUR','2027-01-01 00:20:21.691+00','2027-01-01 00:20:21.691+00'),
('leg_01a2ce9e78d48f23b49e31cd333b41abf992e7b1','ses_01a2ce9e78d48f23b49e31cd333b41ab','local','order-0c7a9e4d-9662-43da-977f-3aee9742cbb0','square','REFUNDING','4000','EUR','2027-01-01 00:20:21.907+00','2027-01-01 00:20:22.255+00');
delete from mikro_orm_migrations;
insert into mikro_orm_migrations overriding system value values
('1','machine-0001','2027-01-01 00:20:16.619+00'),
('2','machine-0002','2027-01-01 00:20:16.745+00'),
('3','machine-failover','2027-01-01 00:20:16.769+00'),
('4','machine-bodies','2027-01-01 00:20:16.792+00'),
('5','machine-parked','2027-01-01 00:20:16.809+00'),
('6','legs-0001','2027-01-01 00:20:16.834+00'),
('7','legs-0002','2027-01-01 00:20:16.865+00'),
('8','gift-card-0001','2027-01-01 00:20:16.905+00'),
('9','gift-card-own-cards','2027-01-01 00:20:16.942+00');
delete from miss;
delete from moment;
insert into moment overriding system value values
('probed','2027-01-01 00:20:25.054+00');
delete from movement;
insert into movement overriding system value values
('leg_01a2ce9e6dfbc4b6b92a0ec29868effb930aa506','1','ses_01a2ce9e6dfbc4b6b92a0ec29868effb','local','square','DEBIT','BUYER','MERCHANT','4000','EUR','gcact_9385d8b81','b4828548-a532-4d6f-8626-09741fad5f76',NULL,NULL,'2027-01-01 00:20:19.377+00','PROVIDER_REPLY'),
('leg_01a2ce9e72586f6b340476f46d33361268ddfdcc','1','ses_01a2ce9e72586f6b340476f46d333612','local','square','DEBIT','BUYER','MERCHANT','4000','EUR','gcact_9385d8b82','3aa8aa7b-9524-4a56-8089-2e4db20f1aa8',NULL,NULL,'2027-01-01 00:20:20.22+00','PROVIDER_REPLY'),
('leg_01a2ce9e72eb8856aa037ef7cb9c6839c0a42a9c','1','ses_01a2ce9e72eb8856aa037ef7cb9c6839','local','square','DEBIT','BUYER','MERCHANT','4000','EUR','gcact_9385d8b83','ee27d89d-6cfe-4524-9bf0-721f5f9d5c6f',NULL,NULL,'2027-01-01 00:20:20.443+00','PROVIDER_REPLY'),
('leg_01a2ce9e74225eec20ea371aa12b7487185b4496','1','ses_01a2ce9e74225eec20ea371aa12b7487','local','square','DEBIT','BUYER','MERCHANT','4000','EUR','gcact_9385d8b84','e34b4a8e-59ca-45ee-b57a-3ecafab2c254',NULL,NULL,'2027-01-01 00:20:20.703+00','PROVIDER_REPLY'),
('leg_01a2ce9e749f1ca63ec0754471012aab6e18b414','1','ses_01a2ce9e749f1ca63ec0754471012aab','local','square','DEBIT','BUYER','MERCHANT','4000','EUR','gcact_9385d8b85','b7f6b469-30b6-45ff-b592-8217e236d09a',NULL,NULL,'2027-01-01 00:20:20.865+00','PROVIDER_REPLY'),
('leg_01a2ce9e756281002ddf0d836a8b7de5a1efcc95','1','ses_01a2ce9e756281002ddf0d836a8b7de5','local','square','DEBIT','BUYER','MERCHANT','4000','EUR','gcact_9385d8b86','40a635ab-3ce1-4e69-8f5d-a5c0dba19c21',NULL,NULL,'2027-01-01 00:20:21.016+00','PROVIDER_REPLY'),
('leg_01a2ce9e756281002ddf0d836a8b7de5a1efcc95','2','ses_01a2ce9e756281002ddf0d836a8b7de5','local','square','REFUND','MERCHANT','BUYER','4000','EUR','gcact_9385d8b87','d307c8b5-e7d2-4ba9-b9fb-d9ba553ed10c',NULL,NULL,'2027-01-01 00:20:21.174+00','PROVIDER_REPLY'),
('leg_01a2ce9e76f3fde50fcc526b9b8d5e805f95703d','1','ses_01a2ce9e76f3fde50fcc526b9b8d5e80','local','square','DEBIT','BUYER','MERCHANT','4000','EUR','gcact_9385d8b88','64d5450c-a10a-4aac-be04-b24fc04800c5',NULL,NULL,'2027-01-01 00:20:21.435+00','PROVIDER_REPLY'),
('leg_01a2ce9e78d48f23b49e31cd333b41abf992e7b1','1','ses_01a2ce9e78d48f23b49e31cd333b41ab','local','square','DEBIT','BUYER','MERCHANT','4000','EUR','gcact_9385d8b89','c317fce7-c1a4-439d-8fdf-f217d46ec5bf',NULL,NULL,'2027-01-01 00:20:21.932+00','PROVIDER_REPLY');
delete from outbox;
delete from pause;
insert into pause overriding system value values
('square','local operator (key_b16dc1826b70a0a5)','2027-01-01 00:20:22.209+00');
delete from receipt;
delete from relay;
delete from serial;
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
('reference:gcact_9385d8b81@square','leg_01a2ce9e6dfbc4b6b92a0ec29868effb930aa506'),
('reference:gcact_9385d8b82@square','leg_01a2ce9e72586f6b340476f46d33361268ddfdcc'),
('reference:gcact_9385d8b83@square','leg_01a2ce9e72eb8856aa037ef7cb9c6839c0a42a9c'),
('reference:gcact_9385d8b84@square','leg_01a2ce9e74225eec20ea371aa12b7487185b4496'),
('reference:gcact_9385d8b85@square','leg_01a2ce9e749f1ca63ec0754471012aab6e18b414'),
('reference:gcact_9385d8b86@square','leg_01a2ce9e756281002ddf0d836a8b7de5a1efcc95'),
('reference:gcact_9385d8b87@square','leg_01a2ce9e756281002ddf0d836a8b7de5a1efcc95'),
('reference:gcact_9385d8b88@square','leg_01a2ce9e76f3fde50fcc526b9b8d5e805f95703d'),
('card:1XX4hGsdTdGlBfCLRYNUEhnILJpz6ujlmzL4q8IC7mI','leg_01a2ce9e77e2eaec46eed49d532dfdb9def4bee6'),
('reference:8bdc9c87-35bc-400b-a689-3b2c0ea3079d@titreo','leg_01a2ce9e77e2eaec46eed49d532dfdb9def4bee6'),
('reference:gcact_9385d8b89@square','leg_01a2ce9e78d48f23b49e31cd333b41abf992e7b1');
delete from tally;
insert into tally overriding system value values
('legato.reports.received','19');
delete from vault;
insert into vault overriding system value values
('vault_01a2ce9e6eaba492c8c6e92a318c0ddb','835fc1a6',E'\\x6683e62fa6f5849c4dde6e78d8c6fbfd8eff013409844bfea2128df63530f99e6c9d7f75b28f3cf4d4b048edd65096d97f2b2e4710191b91e6bde5dde1aeebe608379115336e3d37cbe9bc1888c32e471361ac3e9c3b860955b79205ac04ab7673b949e3c06a2b','2027-01-01 00:20:19.251+00'),
('vault_01a2ce9e726ecb853aa24f398abed07b','835fc1a6',E'\\xa098ce3cd8837ed644566074c3a763399dfdb1924eb9ab0a9ab23b780390ae2afb108963bb16f1904023353c3a59a07428c78cf7b69afae411357a1f281e26d1fcc65a5a1a8091fa7710aea5d4abd4653089ff9c570ed67b164320d03d180e246dfc3991f88ca1','2027-01-01 00:20:20.207+00'),
('vault_01a2ce9e7321e99b8b3d4142669c3edb','835fc1a6',E'\\x87d15af0dd58e46dc32e751fdc7e9d3a90f63a3a62cc93a2d1294ce33d134091f40af529e8f44d52d92dc5d95bbc68bfd204b41cedf442b2b43fdd00dbc1a1f06c0ee24e070f11758ebf172f061a1e29cfc2c267e5827c9f20232d59f3b84f78f50c418ff2255d','2027-01-01 00:20:20.386+00'),
('vault_01a2ce9e745347fa2598167b53220b61','835fc1a6',E'\\x9d8bf9392c8b9ff28376df4b4b56b8b4a01ddf6dbcafe22fa7c75405a7e0c677ba7ec83a8fd434a2ee9ef76f348265784dceed3d9e391d4bc3517f913ae858c04b349435acf5a3afe31eb548e50e43a891d5783b759be78274bca25b8d644c68b5888a48d44b67','2027-01-01 00:20:20.691+00'),
('vault_01a2ce9e74ae4236ddc3038467249544','835fc1a6',E'\\x7784282506bfb4ba1c0802eb4394c8d1e09e5b550a44361055cf0c5f4b61f497aa9383eb27370cd88e514a052ec5312daa20075a59f49a971e470eb8269a2cd7c980311a94468efc44c68bace8104510dadc33593357c5f5bf3d6445d4a519ccc8b1dcbcc199e7','2027-01-01 00:20:20.784+00'),
('vault_01a2ce9e75873591d3911edad2900097','835fc1a6',E'\\x8a2428a1bed54c4c6448a8a20f314899d99e3db5b5220e95f151738102559bf9f756048cfb9feff3b976f2b9057eaba9a0703437645999a9c275f6df7c07bc4b14bf7e36247c1525ece9ad83211782a9081d557589c1e200bb5eb0fdb568c974c27c2492530e11','2027-01-01 00:20:21+00'),
('vault_01a2ce9e772785dd67392629f2434618','835fc1a6',E'\\xa530231a4c73ce263c69b680b8f3ecc24bf4c66e49d98203849e2b787aa74b50d87e89f010783c60b94b37e36f67ec937f1bdb01925738f48d8df983d61c5a37a470b7465052265db464d475d25d15d762806bdb88b0e95c6d95b8ec08071d141f71ce78f3a19b','2027-01-01 00:20:21.417+00'),
('vault_01a2ce9e780519f8ff00a7ac214090f5','835fc1a6',E'\\x01583de0b8cc0c8aace9a53e83364fedd4a09534a615bb9266e64dec871d158733746b3ef4c451438953ce18a7682e6e1bb333361e84effa1b0c11fcfa7b306dac7601702c2d1d5533bd','2027-01-01 00:20:21.646+00'),
('vault_01a2ce9e78e753f8299e2c64fc73939f','835fc1a6',E'\\xc1dbf58ac0ea15a6fccc34222860ab3af865c784d5749da24cee282ae56bd01693da9c51df1e74d8787aeb077b411589a4975737a610c2151b642ea22a5b89ed6a0d852c05e0d05e5b39ecb5c7a1b98a0fd9872816539472d997799f558ce89036eb8b8d029aab','2027-01-01 00:20:21.866+00');
reset session_replication_role;
select setval('mikro_orm_migrations_id_seq', 9);
select setval('outbox_id_seq', 17);
