import { createSquare } from '@legato/gift-card/issuers/square/adapter';
import { createTitreo } from '@legato/gift-card/issuers/titreo/adapter';
import { HOUR } from '@legato/machine';
import { createSquareModel, createTitreoModel } from '@legato/sandbox/models';
import { jsonApi, type Rig } from './rig.ts';

const LOCATION = 'SIMULATED';

export const square: Rig = {
  kind: 'issuer',
  createModel: () => createSquareModel({ locationId: LOCATION, keyRetentionMs: HOUR }),
  connect: (send) => createSquare(jsonApi(send), LOCATION),
  showsMeddling: true,
  stalls: true,
};

export const titreo: Rig = {
  kind: 'issuer',
  createModel: () => createTitreoModel(),
  connect: (send) => createTitreo(jsonApi(send)),
  showsMeddling: true,
  isUncapped: true,
};
