import type { ServiceName } from '@legato/platform/access';
import type { ServiceDefinition } from '@legato/platform/host';

/** Loaded on demand, so that a process holds only the code of the service that it runs. */
const LOADERS = {
  session: () => import('@legato/session'),
  'leg-psp': () => import('@legato/leg-psp'),
  'gift-card': () => import('@legato/gift-card'),
  reconciliation: () => import('@legato/reconciliation'),
};

export type { ServiceName };
export const SERVICE_NAMES = Object.keys(LOADERS) as ServiceName[];

export async function loadService(name: ServiceName): Promise<ServiceDefinition> {
  return (await LOADERS[name]()).service;
}
