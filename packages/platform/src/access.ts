/** Who is calling, and whether they may. */
import { createHash } from 'node:crypto';
import { Failure } from './failure.ts';

export type Role = 'MERCHANT' | 'OPERATOR' | 'VIEWER' | 'SUPPORT' | 'SERVICE';
export type ServiceName = 'session' | 'leg-psp' | 'gift-card' | 'reconciliation';

export interface Principal {
  readonly role: Role;
  /** Set for a service. */
  readonly service?: ServiceName;
  /** For the journal. The session service, when it passes on an operator's request, gives the operator's name. */
  readonly name: string;
  /** Set for a merchant, who sees nobody else's data. */
  readonly merchantId: string | undefined;
  /** Set for an API key. */
  readonly key?: {
    readonly id: string;
    readonly holder: string;
    /** The only merchants whose data it may see. Undefined for all. */
    readonly merchants: readonly string[] | undefined;
    /** For the role SUPPORT, in minor units by currency. */
    readonly refundLimits: Readonly<Record<string, number>>;
    readonly revealsCards: boolean;
  };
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

export function maySee({ key }: Principal, merchantId: string): boolean {
  return key?.merchants?.includes(merchantId) ?? true;
}

/** The merchants that a list is to hold: those asked for, or else all that the key may see. Empty for everyone's. */
export function merchantsFor(principal: Principal, asked: readonly string[] = []): string[] {
  if (!asked.every((merchantId) => maySee(principal, merchantId))) {
    throw new Failure('PERMISSION_DENIED', 'PERMISSION_DENIED', 'This key is limited to other merchants.');
  }
  return [...(asked.length > 0 ? asked : (principal.key?.merchants ?? []))];
}

/** For a call that does not tell merchants apart. A merchant's own key is only ever let into calls that do. */
export function requireEveryMerchant({ role, key }: Principal): void {
  if (role === 'MERCHANT' || !key?.merchants) return;
  const message = `This concerns every merchant, and the key is limited to ${key.merchants.join(', ')}.`;
  throw new Failure('PERMISSION_DENIED', 'PERMISSION_DENIED', message);
}

export function sha256(value: string): Buffer {
  return createHash('sha256').update(value).digest();
}
