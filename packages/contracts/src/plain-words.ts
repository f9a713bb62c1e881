/** Codes that programs use, as a person would say them. */

const OPERATIONS: Readonly<Record<string, string>> = { PREPARE: 'preparation', AUTHORIZE: 'authorization' };

/** "authorization" for AUTHORIZE and for OPERATION_KIND_AUTHORIZE. */
export function operationNoun(kind: string): string {
  const name = kind.replace('OPERATION_KIND_', '');
  return OPERATIONS[name] ?? name.toLowerCase();
}

const CODES: readonly (readonly [RegExp, string])[] = [
  [/\b(UND_ERR_SOCKET|UND_ERR_CLOSED|ECONNRESET|EPIPE)\b/g, 'a dropped connection'],
  [/\b(UND_ERR_\w*TIMEOUT|ETIMEDOUT|TimeoutError|lease_over)\b/g, 'no answer in time'],
  [/\bECONNREFUSED\b/g, 'a refused connection'],
  [/\b(ENOTFOUND|EAI_AGAIN)\b/g, 'an unknown host name'],
  [/\b(UND_ERR_\w+|EHOSTUNREACH|ENETUNREACH)\b/g, 'a network error'],
  [/\bhttp_(\d{3})\b/g, 'HTTP $1'],
];

/** Spells out the codes of failed calls. A provider's own codes stay, since its support asks for them. */
export function plainCodes(text: string): string {
  return CODES.reduce((plain, [code, words]) => plain.replace(code, words), text);
}

/** "card expired" for `card_expired`. */
export const plainReason = (reason: string): string => reason.replaceAll('_', ' ');
