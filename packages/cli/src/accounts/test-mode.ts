/** Tells a test account from one that may move real money. What cannot be told counts as live. */
import { isLoopbackHost } from '@legato/platform/address';
import { SANDBOX_CREDENTIALS } from '@legato/sandbox';

export interface Target {
  /** The adapter's name. */
  readonly provider: string;
  readonly settings: { readonly baseUrl: string };
}

type Settings = Readonly<Record<string, unknown>>;

/** These providers' test systems have hosts of their own, where live credentials open nothing. */
const TEST_ORIGINS: Readonly<Record<string, string>> = {
  adyen: 'https://checkout-test.adyen.com',
  'adyen-gift': 'https://checkout-test.adyen.com',
  nexo: 'https://terminal-api-test.adyen.com',
  paypal: 'https://api-m.sandbox.paypal.com',
  square: 'https://connect.squareupsandbox.com',
};

const STRIPE_ORIGIN = 'https://api.stripe.com';

/** The settings that say whose account it is. An ISO 8583 host has no key, and knows a merchant by its id. */
const IDENTITIES = ['secretKey', 'apiKey', 'clientId', 'accessToken', 'merchantId'];

/** A loopback address alone proves nothing: it may be a tunnel to a live host. */
export function isSandbox({ provider, settings }: Target): boolean {
  const own: Settings = { merchantId: 'SANDBOX', ...Reflect.get(SANDBOX_CREDENTIALS, provider) };
  const given = IDENTITIES.filter((name) => name in settings);
  const addresses = [settings.baseUrl, Reflect.get(settings, 'clearingUrl') as string | undefined];
  return (
    given.length > 0 &&
    given.every((name) => Reflect.get(settings, name) === own[name]) &&
    addresses.every((address) => address === undefined || isOnThisMachine(address))
  );
}

/** Undefined for a test account. The reason never quotes a credential. */
export function whyNotTest(target: Target): string | undefined {
  if (isSandbox(target)) return undefined;
  const { provider, settings } = target;
  if (provider === 'stripe') return whyNotStripeTest(settings);
  // Its cards live in the local stack's own database, which no real checkout uses.
  if (provider === 'house') return undefined;
  if (provider === 'grpc-issuer') {
    return Reflect.get(settings, 'testMode')
      ? undefined
      : 'settings.testMode is not true. With it, Legato sends no card unless the issuer says that it is a test system';
  }
  const testOrigin = TEST_ORIGINS[provider];
  if (testOrigin === undefined) {
    return `nothing tells a test account of ${provider} from a live one, so only Legato's own sandbox is taken`;
  }
  if (new URL(settings.baseUrl).origin === testOrigin) return undefined;
  const cause = isOnThisMachine(settings.baseUrl)
    ? "is on this machine, but the credentials are not the sandbox's, so it may lead to a live system"
    : `leads to ${new URL(settings.baseUrl).host}, which is not the test system`;
  return `settings.baseUrl ${cause}. Set it to ${testOrigin}`;
}

/** Stripe has one host for both modes, and the key decides. */
function whyNotStripeTest(settings: Target['settings']): string | undefined {
  const key = String(Reflect.get(settings, 'secretKey'));
  if (!/^[sr]k_test_/.test(key)) {
    const kind = /^[sr]k_live_/.test(key) ? 'a live key' : 'not a secret test key';
    return `settings.secretKey is ${kind}. Use one that starts with sk_test_ or rk_test_`;
  }
  if (new URL(settings.baseUrl).origin === STRIPE_ORIGIN || isOnThisMachine(settings.baseUrl)) return undefined;
  return `settings.baseUrl is neither ${STRIPE_ORIGIN} nor on this machine. Leave it out`;
}

function isOnThisMachine(address: string): boolean {
  return isLoopbackHost(new URL(address).hostname);
}
