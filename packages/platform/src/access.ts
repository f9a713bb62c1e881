/** Who is calling, and whether they may. */
import { createHash, timingSafeEqual } from 'node:crypto';
import { Failure } from './failure.ts';

export type Role = 'MERCHANT' | 'OPERATOR' | 'VIEWER' | 'SERVICE';

export interface Principal {
  readonly role: Role;
  /** For the journal. A service that passes on an operator's request gives the operator's name. */
  readonly name: string;
  /** Set for a merchant, who sees nobody else's data. */
  readonly merchantId: string | undefined;
}

export type Access = readonly Role[];
export type Authenticate = (token: string) => Promise<Principal | undefined> | Principal | undefined;

export const ON_BEHALF_OF = 'legato-on-behalf-of';

export async function authorize(
  authenticate: Authenticate,
  access: Access,
  header: (name: string) => string | undefined,
): Promise<Principal> {
  const token = /^bearer +(\S{1,512})$/i.exec(header('authorization') ?? '')?.[1];
  const principal = token === undefined ? undefined : await authenticate(token);
  if (!principal) {
    throw new Failure('UNAUTHENTICATED', 'UNAUTHENTICATED', 'Send a valid key as `authorization: Bearer KEY`.');
  }
  if (!access.includes(principal.role)) {
    const message = `A key with the role ${principal.role.toLowerCase()} cannot make this call.`;
    throw new Failure('PERMISSION_DENIED', 'PERMISSION_DENIED', message);
  }
  const operator = principal.role === 'SERVICE' ? header(ON_BEHALF_OF) : undefined;
  return operator === undefined ? principal : { ...principal, name: decodeURIComponent(operator) };
}

export function sha256(value: string): Buffer {
  return createHash('sha256').update(value).digest();
}

const SERVICE: Principal = { role: 'SERVICE', name: 'legato', merchantId: undefined };

export function serviceAuthenticator(tokens: readonly string[]): (token: string) => Principal | undefined {
  const digests = tokens.map(sha256);
  return (token) => {
    const digest = sha256(token);
    return digests.some((known) => timingSafeEqual(known, digest)) ? SERVICE : undefined;
  };
}
