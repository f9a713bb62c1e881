import { AdminServiceService } from '@legato/contracts/admin/admin_service';
import { AuditServiceService } from '@legato/contracts/audit-service';
import { VaultServiceService } from '@legato/contracts/leg-service';
import { HOUR } from '@legato/machine';
import { accountsSetting, connectAccounts, PAUSE_SETTINGS } from '@legato/operations/service/accounts';
import { auditHandlers } from '@legato/operations/service/audit';
import { serveLegs } from '@legato/operations/service/legs';
import { adminHandlers, localAdmin } from '@legato/platform/admin';
import { address, COMMON_SETTINGS, FINGERPRINT_SETTINGS, list, readConfig, secret } from '@legato/platform/config';
import { type ServiceDefinition, startService } from '@legato/platform/host';
import { z } from 'zod';
import { cardReader } from './card-reader.ts';
import { ISSUERS } from './issuers/index.ts';
import type { Card, Issuer } from './issuers/issuer.ts';
import { createKeyRing } from './key-ring.ts';
import { GIFT_CARD_LIFE } from './life.ts';
import { createMisses } from './misses.ts';
import { SCHEMA } from './schema.ts';
import { createVault } from './vault.ts';

const name = 'gift-card';

const settings = {
  ...COMMON_SETTINGS,
  ...PAUSE_SETTINGS,
  ...FINGERPRINT_SETTINGS,
  LEGATO_LISTEN: address().default('127.0.0.1:7402').describe('Where it serves gRPC.'),
  LEGATO_ACCOUNTS: accountsSetting(ISSUERS),
  LEGATO_VAULT_KEYS: list()
    .pipe(z.tuple([secret()], secret()))
    .describe('Random secrets, separated by commas. The first encrypts cards, and any decrypts them.'),
};

export const service: ServiceDefinition = {
  name,
  settings,
  schema: SCHEMA,
  async start(env, embedding) {
    const config = readConfig(settings, env);
    return startService({ name, schema: SCHEMA, config, embedding }, async (host) => {
      const { database, server, telemetry } = host;
      const accounts = await connectAccounts<Card, Issuer>(host, ISSUERS, config);
      const vault = createVault(database, createKeyRing(config.LEGATO_VAULT_KEYS));
      const misses = createMisses(database);
      const fingerprintKey = config.LEGATO_FINGERPRINT_KEY;

      const legs = serveLegs(host, { life: GIFT_CARD_LIFE, accounts, tenderOf: (leg) => vault.get(leg.order.token) });
      server.add(AuditServiceService, auditHandlers(legs, accounts));
      server.add(VaultServiceService, cardReader({ accounts, vault, misses, fingerprintKey, telemetry }));
      server.add(AdminServiceService, adminHandlers(localAdmin(host, { providers: accounts })));
      host.every(HOUR, misses.purge);
    });
  },
};
