import type { Face } from '../face.ts';
import { parseJsonObject } from '../wire.ts';
import { answer, createTitreoModel } from './model.ts';

const credentials = { apiKey: 'titreo-sandbox-key' } as const;

export const titreo: Face<typeof credentials> = {
  credentials,
  account: (baseUrl) => ({ kind: 'issuer', provider: 'titreo', settings: { ...credentials, baseUrl } }),
  operations: { debit: ['refuse'], credit: ['refuse'], look_up: [] },
  rejections: {
    unauthorized: answer(-1, 'ACCES REFUSE', 401),
    malformed: answer(-1, 'REQUETE INVALIDE'),
    too_large: answer(-1, 'REQUETE TROP LONGUE', 413),
    error: answer(-1, 'ERREUR INTERNE', 500),
    rate_limit: answer(-1, 'TROP DE REQUETES', 429),
  },
  createModel: createTitreoModel,
  isAuthenticated: (headers) => headers['x-api-key'] === credentials.apiKey,
  parseBody: parseJsonObject,
};
