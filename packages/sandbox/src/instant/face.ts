import type { Face } from '../face.ts';
import { type Bank, detailsAt } from './banks.ts';
import { gatewayError } from './messages.ts';
import { createBankModel } from './model.ts';
import { formatDocument, parseDocument } from './xml.ts';

const credentials = { apiKey: 'bank-sandbox-key' } as const;

export function bankFace(provider: string, bank: Bank): Face<typeof credentials> {
  const { merchant: merchantAccount, ...testAccounts } = detailsAt(bank);
  return {
    credentials,
    account: (baseUrl) => ({
      kind: 'psp',
      provider,
      settings: { ...credentials, baseUrl, merchantAccount, testAccounts, railClockMs: 100, enquiryMs: 3000 },
      timing: { timeoutMs: 2500 },
    }),
    operations: { authorize: ['refuse', 'pending'], refund: ['refuse', 'pending'], look_up: [] },
    rejections: {
      unauthorized: gatewayError(401, 'The API key is not valid.'),
      malformed: gatewayError(400, 'The body must be a well-formed Document, with no DOCTYPE.'),
      too_large: gatewayError(413, 'The body is too large.'),
      error: gatewayError(500, 'Something went wrong.'),
      rate_limit: gatewayError(429, 'Too many requests.'),
    },
    createModel: (options) => createBankModel(bank, options),
    isAuthenticated: (headers) => headers.authorization === `Bearer ${credentials.apiKey}`,
    parseBody: parseDocument,
    replyFormat: { contentType: 'application/xml; charset=utf-8', write: formatDocument },
  };
}
