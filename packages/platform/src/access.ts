/** Who is calling, and whether they may. */
import { createHash } from 'node:crypto';
import { Failure } from './failure.ts';

export type Role = 'MERCHANT' | 'OPERATOR' | 'VIEWER' | 'SERVICE';
export type ServiceName = 'session' | 'leg-psp' | 'gift-card' | 'reconciliation';

export interface Principal {
  readonly role: Role;
  /** Set for a service. */
  readonly service?: ServiceName;
  /** For the journal. The session service, when it passes on an operator's request, gives the operator's name. */
  readonly name: string;
  /** Set for a merchant, who sees nobody else's data. */
  readonly merchantId: string | undefined;
}

/** Who may make a call: API keys by their role, and services one by one. */
export type Access = readonly (Exclude<Role, 'SERVICE'> | ServiceName)[];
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
  const { role, service } = principal;
  if (!access.some((allowed) => allowed === (service ?? role))) {
    const caller = service ? `The ${service} service` : `A key with the role ${role.toLowerCase()}`;
    throw new Failure('PERMISSION_DENIED', 'PERMISSION_DENIED', `${caller} cannot make this call.`);
  }
  const operator = service === 'session' ? header(ON_BEHALF_OF) : undefined;
  return operator === undefined ? principal : { ...principal, name: decodeURIComponent(operator) };
}

export function sha256(value: string): Buffer {
  return createHash('sha256').update(value).digest();
}
