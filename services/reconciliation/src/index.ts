import { AdminServiceService } from '@legato/contracts/admin/admin_service';
import { ViewServiceService } from '@legato/contracts/audit-service';
import { FinanceServiceService } from '@legato/contracts/finance';
import { ErasureServiceService } from '@legato/contracts/erasure-service';
import { ReconciliationServiceService } from '@legato/contracts/reconciliation';
import { LEGS_TOPIC } from '@legato/contracts/topics';
import { HOUR, MINUTE, SECOND } from '@legato/machine';
import { adminHandlers, localAdmin } from '@legato/platform/admin';
import { address, addresses, COMMON_SETTINGS, json, LEG_SERVICE_SETTINGS, readConfig } from '@legato/platform/config';
import { type ServiceDefinition, startService } from '@legato/platform/host';
import { recordIn } from '@legato/platform/letters/consuming';
import { tokenSettings } from '@legato/platform/service-tokens';
import { IANAZone } from 'luxon';
import { z } from 'zod';
import { handlers } from './api.ts';
import { openCases } from './cases.ts';
import { financeHandlers } from './finance/api.ts';
import { createBookkeeper } from './finance/bookkeeper.ts';
import { chartSchema } from './finance/chart.ts';
import { erasureHandlers } from './erasure.ts';
import { finder } from './finding.ts';
import { keepHistory } from './history.ts';
import { importer } from './importing.ts';
import { readIndicators } from './indicators.ts';
import { createLines } from './lines.ts';
import { catchUp, snapshotHandler } from './listening.ts';
import { type Account, connectOwners } from './owners.ts';
import { reviewer } from './review.ts';
import { reconciler, runScheduled } from './runs.ts';
import { SCHEMA } from './schema.ts';
import { stuckLister } from './stuck.ts';
import { createView } from './view.ts';
import { openImports } from './withdrawing.ts';

const name = 'reconciliation';

const settings = {
  ...COMMON_SETTINGS,
  ...tokenSettings(name),
  ...LEG_SERVICE_SETTINGS,
  LEGATO_LISTEN: address().default('127.0.0.1:7403').describe('Where it serves gRPC.'),
  LEGATO_SESSION: addresses().prefault('127.0.0.1:7400').describe('The session service.'),
  LEGATO_BUSINESS_TIME_ZONE: z
    .string()
    .refine((zone) => IANAZone.isValidZone(zone), 'must be an IANA name, such as Europe/Paris')
    .default('UTC')
    .describe('The time zone of the business day.'),
  LEGATO_BUSINESS_DAY_CUTOFF: z.coerce
    .number()
    .int()
    .min(0)
    .max(23)
    .default(0)
    .describe('The hour at which it begins.'),
  LEGATO_CHART: json(chartSchema)
    .prefault('{}')
    .describe('Your own [names for the accounts](finance.md#your-own-chart).'),
  LEGATO_CASE_OWNER: z.string().default('payments').describe('Who owns a case until it is assigned.'),
};

export const service: ServiceDefinition = {
  name,
  settings,
  schema: SCHEMA,
  async start(env, embedding) {
    const config = readConfig(settings, env);
    return startService({ name, schema: SCHEMA, config, embedding, longStatements: true }, (host) => {
      const { database, server, gauges } = host;
      const calendar = { timeZone: config.LEGATO_BUSINESS_TIME_ZONE, cutoffHour: config.LEGATO_BUSINESS_DAY_CUTOFF };
      const byKind = {
        PSP: host.connect('leg-psp', config.LEGATO_LEG_PSP),
        GIFT_CARD: host.connect('gift-card', config.LEGATO_GIFT_CARD),
      };
      const peers = Object.values(byKind);
      const owners = connectOwners(peers);
      const books = {
        view: createView(database),
        lines: createLines(database, calendar),
        cases: openCases(host, config.LEGATO_CASE_OWNER),
      };
      const review = reviewer(books);
      const reconcile = reconciler(books, review);

      const finance = {
        database,
        calendar,
        chart: config.LEGATO_CHART,
        giftCards: byKind.GIFT_CARD,
        everyLeg: owners.everyLeg,
      };
      const bookkeeper = createBookkeeper(finance);
      host.every(2 * SECOND, async () => ((await bookkeeper.work()) ? 0 : undefined));
      host.every(HOUR, bookkeeper.readCards);
      server.add(FinanceServiceService, financeHandlers(bookkeeper, finance));

      const takeSnapshot = snapshotHandler(byKind, books, bookkeeper);
      const inbox = host.openInbox((letter) => takeSnapshot(recordIn(letter)));
      host.consume(inbox, LEGS_TOPIC, takeSnapshot, () => catchUp(books, bookkeeper, owners));

      /** As last heard, so that the indicators are still served while a leg service is down. */
      let accounts: readonly Account[] = [];
      gauges.add(() => readIndicators(database, books.lines, accounts, calendar));
      const history = keepHistory(database, gauges, [...peers, host.connect('session', config.LEGATO_SESSION)]);
      host.every(MINUTE, history.record);

      host.every(10 * SECOND, async () => {
        accounts = await owners.accounts();
        for (const { id } of await books.view.outdated()) {
          const leg = await owners.leg(id);
          if (leg) await books.view.hear(leg);
        }
        for (const account of accounts) await review(account, { thorough: false });
        for (const { legId, account } of await books.view.freedBySettlement()) {
          await accounts.find((other) => other.name === account)?.reconsider(legId, { settled: true });
        }
      });
      host.every(MINUTE, async () => {
        await Promise.all(accounts.map((account) => runScheduled(database, reconcile, account, calendar)));
      });

      const listStuck = stuckLister(database, () => accounts.flatMap((one) => (one.paused ? one.name : [])));
      const importFile = importer(database, books, review);
      const imports = openImports(database, books, owners);
      server.add(
        ReconciliationServiceService,
        handlers({ books, bookkeeper, owners, reconcile, importFile, imports, history, listStuck }),
      );
      server.add(ViewServiceService, finder(database));
      server.add(ErasureServiceService, erasureHandlers(database, books.cases));
      server.add(AdminServiceService, adminHandlers(localAdmin(host, { letters: inbox.dead })));
    });
  },
};
