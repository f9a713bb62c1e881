/** What both leg services are made of. Each adds its leg's life, its providers, and how a token becomes a tender. */
import { AdminServiceService } from '@legato/contracts/admin/admin_service';
import { AuditServiceService } from '@legato/contracts/audit-service';
import { ErasureServiceService } from '@legato/contracts/erasure-service';
import { adminHandlers, localAdmin } from '@legato/platform/admin';
import type { Host } from '@legato/platform/host';
import type { Provider } from '../provider.ts';
import { auditHandlers } from './audit.ts';
import { erasureHandlers, type ErasureOptions } from './erasure.ts';
import { type LegOptions, type Legs, serveLegs } from './legs.ts';
import { takeWebhooks } from './webhooks.ts';

export async function serveLegService<Tender, P extends Provider<Tender>>(
  host: Host,
  config: Parameters<typeof takeWebhooks>[3],
  options: LegOptions<Tender, P> & ErasureOptions,
): Promise<Legs> {
  const { accounts } = options;
  const legs = serveLegs(host, options);
  const letters = await takeWebhooks(host, legs, accounts, config);
  host.server.add(AuditServiceService, auditHandlers(legs, accounts, letters));
  host.server.add(ErasureServiceService, erasureHandlers(host.database, legs, options));
  host.server.add(AdminServiceService, adminHandlers(localAdmin(host, { letters, providers: accounts })));
  return legs;
}
