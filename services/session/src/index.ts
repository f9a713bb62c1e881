import { AdminServiceService } from '@legato/contracts/admin/admin_service';
import { ExplainServiceService } from '@legato/contracts/admin/explain_service';
import { KeyServiceService } from '@legato/contracts/admin/key_service';
import { FinanceServiceService } from '@legato/contracts/finance';
import { CardServiceService } from '@legato/contracts/cards';
import { ReconciliationServiceService } from '@legato/contracts/reconciliation';
import { SessionServiceService } from '@legato/contracts/session-service';
import { LEGS_TOPIC, PAYMENTS_TOPIC } from '@legato/contracts/topics';
import { DAY, MINUTE, SECOND, systemClock } from '@legato/machine';
import { purgeIdempotencyRecords } from '@legato/machine/postgres';
import { adminHandlers, localAdmin } from '@legato/platform/admin';
import {
  address,
  addresses,
  COMMON_SETTINGS,
  count,
  FINGERPRINT_SETTINGS,
  LEG_SERVICE_SETTINGS,
  readConfig,
} from '@legato/platform/config';
import { type ServiceDefinition, startService } from '@legato/platform/host';
import { recordIn } from '@legato/platform/letters/consuming';
import { tokenSettings } from '@legato/platform/service-tokens';
import { adminGateway } from './admin-gateway.ts';
import { createAdmission } from './admission.ts';
import type { Api } from './api/context.ts';
import { mutations } from './api/mutations.ts';
import { queries } from './api/queries.ts';
import { hearEveryLeg, pastLostEvents } from './catching-up.ts';
import { cardsGateway } from './cards-gateway.ts';
import { erasureHandlers } from './erasure/api.ts';
import { createEraser } from './erasure/eraser.ts';
import { keepRetention, RETENTION_SETTINGS } from './erasure/retention.ts';
import { toEventMessages } from './events.ts';
import { lineFinder } from './explain/evidence.ts';
import { explainHandlers } from './explain/handlers.ts';
import { financeGateway } from './finance-gateway.ts';
import { createExecutor } from './idempotency.ts';
import { keyAuthenticator, keyHandlers, storedKeys } from './keys.ts';
import { legServices, snapshotHandler } from './leg-services.ts';
import { sessionFinder, traceFinder } from './listing.ts';
import { reconciliationGateway } from './reconciliation-gateway.ts';
import { sessionMachine } from './rules/machine.ts';
import { SCHEMA } from './schema.ts';
import { SESSIONS } from './stored.ts';
import { countLapsed } from './stuck.ts';
import { weightOf, weightOfOrder } from './weight.ts';

const name = 'session';
const PURGE_BATCH = 5000;

const settings = {
  ...COMMON_SETTINGS,
  ...tokenSettings(name),
  ...FINGERPRINT_SETTINGS,
  LEGATO_LISTEN: address().default('127.0.0.1:7400').describe('Where it serves gRPC.'),
  ...LEG_SERVICE_SETTINGS,
  ...RETENTION_SETTINGS,
  LEGATO_RECONCILIATION: addresses().prefault('127.0.0.1:7403').describe('The reconciliation service.'),
  LEGATO_IDEMPOTENCY_TTL_SECONDS: count()
    .default((30 * DAY) / SECOND)
    .describe("How long a caller's idempotency key is kept."),
  LEGATO_MAX_IN_FLIGHT: count()
    .default(750)
    .describe(
      'New orders and calls to the leg services that a replica may have under way. Each merchant and account gets [a share](performance.md#shares).',
    ),
};

export const service: ServiceDefinition = {
  name,
  settings,
  schema: SCHEMA,
  async start(env, embedding) {
    const config = readConfig(settings, env);
    const options = { name, schema: SCHEMA, config, embedding, apiKeys: keyAuthenticator } as const;
    return startService({ ...options, topics: [PAYMENTS_TOPIC] }, (host) => {
      const { database, server, telemetry } = host;
      const peers = {
        PSP: host.connect('leg-psp', config.LEGATO_LEG_PSP),
        GIFT_CARD: host.connect('gift-card', config.LEGATO_GIFT_CARD),
      };
      const legs = legServices(peers);
      const admission = createAdmission(host, config.LEGATO_MAX_IN_FLIGHT);
      const { runtime, store } = host.run(SESSIONS, {
        machine: pastLostEvents(sessionMachine, host.restoredAt),
        perform(call, commit) {
          const { merchantId, metadata, legs: all } = commit.state;
          const accounts = all
            .filter(({ id }) => 'legId' in call && id === call.legId)
            .map(({ tender }) => tender.account);
          return admission.hold({ merchantId, accounts, weight: weightOfOrder(metadata) }, () =>
            legs.perform(call, commit),
          );
        },
        weigh: weightOf,
        toMessages: toEventMessages,
      });

      const takeSnapshot = snapshotHandler(peers, runtime, telemetry);
      const inbox = host.openInbox((letter) => takeSnapshot(recordIn(letter)));
      host.consume(inbox, LEGS_TOPIC, takeSnapshot, () => hearEveryLeg(runtime, Object.values(peers)));

      const reconciliation = host.connect('reconciliation', config.LEGATO_RECONCILIATION);
      const findSessions = sessionFinder(database);
      const keyTtlMs = config.LEGATO_IDEMPOTENCY_TTL_SECONDS * SECOND;
      const api: Api = {
        runtime,
        store,
        legs,
        findSessions,
        findLines: lineFinder(reconciliation),
        execute: createExecutor({ runtime, store, clock: systemClock, keyTtlMs }),
        fingerprintKey: config.LEGATO_FINGERPRINT_KEY,
        admission,
        log: telemetry.log,
      };
      const eraser = createEraser(database, runtime, store, { ...peers, RECONCILIATION: reconciliation });
      const erase = keepRetention(host, runtime, eraser, config);
      server.add(SessionServiceService, { ...mutations(api), ...queries(api), ...erasureHandlers(runtime, erase) });
      server.add(KeyServiceService, keyHandlers(storedKeys(database)));
      server.add(FinanceServiceService, financeGateway(reconciliation));
      server.add(CardServiceService, cardsGateway(peers.GIFT_CARD));
      server.add(ReconciliationServiceService, reconciliationGateway(reconciliation, store));
      server.add(
        ExplainServiceService,
        explainHandlers({ ...api, findTraced: traceFinder(database), legPeers: peers, reconciliation }),
      );
      const admin = adminGateway(
        localAdmin(host, { letters: inbox.dead }),
        [...Object.values(peers), reconciliation],
        async (id) => (await runtime.read(id))?.state.merchantId,
      );
      server.add(AdminServiceService, adminHandlers(admin));

      host.gauges.add(() => countLapsed(database));
      host.every(MINUTE, async () => {
        return (await purgeIdempotencyRecords(database, Date.now(), PURGE_BATCH)) === PURGE_BATCH ? SECOND : undefined;
      });
    });
  },
};
