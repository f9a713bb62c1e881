import { VaultServiceService } from '@legato/contracts/leg-service';
import { HOUR } from '@legato/machine';
import { accountsSetting, connectAccounts } from '@legato/operations/service/accounts';
import { serveLegService } from '@legato/operations/service/leg-service';
import { openVault, VAULT_SETTINGS } from '@legato/operations/service/vault';
import { webhookSettings } from '@legato/operations/service/webhooks';
import { address, COMMON_SETTINGS, FINGERPRINT_SETTINGS, readConfig } from '@legato/platform/config';
import { type ServiceDefinition, startService } from '@legato/platform/host';
import { tokenSettings } from '@legato/platform/service-tokens';
import { cardReader } from './card-reader.ts';
import { houseAccounts } from './cards/context.ts';
import { serveCards } from './cards/index.ts';
import { cardSecrets, drawBlank } from './cards/secrets.ts';
import { postgresCards } from './cards/store.ts';
import { adapterOn } from './issuers/house/index.ts';
import { openLedger } from './issuers/house/ledger.ts';
import { ISSUERS } from './issuers/index.ts';
import type { Card, Issuer } from './issuers/issuer.ts';
import { GIFT_CARD_LIFE } from './life.ts';
import { createMisses, MISS_SETTINGS } from './misses.ts';
import { SCHEMA } from './schema.ts';

const name = 'gift-card';

const settings = {
  ...COMMON_SETTINGS,
  ...tokenSettings(name),
  ...VAULT_SETTINGS,
  ...FINGERPRINT_SETTINGS,
  ...MISS_SETTINGS,
  ...webhookSettings('127.0.0.1:7411'),
  LEGATO_LISTEN: address().default('127.0.0.1:7402').describe('Where it serves gRPC.'),
  LEGATO_ACCOUNTS: accountsSetting(ISSUERS),
};

export const service: ServiceDefinition = {
  name,
  settings,
  schema: SCHEMA,
  async start(env, embedding) {
    const config = readConfig(settings, env);
    return startService({ name, schema: SCHEMA, config, embedding }, async (host) => {
      const { database, server, telemetry } = host;
      const secrets = cardSecrets(host, config.LEGATO_VAULT_KEYS);
      const ledger = openLedger({ store: postgresCards(database, secrets), now: Date.now, blank: drawBlank });
      const accounts = await connectAccounts<Card, Issuer>(host, { ...ISSUERS, house: adapterOn(ledger) }, config);
      const accountOf = houseAccounts(accounts);
      const replacesExpired = (merchantId: string): boolean => accountOf(merchantId)?.replaceExpiredCards ?? false;
      const vault = openVault<Card>(host, config);
      const misses = createMisses(database, config);
      const fingerprintKey = config.LEGATO_FINGERPRINT_KEY;

      await serveLegService(host, config, {
        life: GIFT_CARD_LIFE,
        accounts,
        vault,
        tenderOf: (leg) => vault.get(leg.order.token),
      });
      server.add(
        VaultServiceService,
        cardReader({ accounts, vault, misses, fingerprintKey, telemetry, replacesExpired }),
      );
      serveCards(host, { database, ledger, secrets, accountOf });
      host.every(HOUR, misses.purge);
    });
  },
};
