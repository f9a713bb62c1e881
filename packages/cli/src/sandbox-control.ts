/** A client for the sandbox's control API. */
import type { Entry, Totals } from '@legato/sandbox';

export interface IssuedCard {
  readonly provider: string;
  readonly number: string;
  readonly pin: string;
}

export interface SandboxControl {
  readonly resume: (provider: string) => Promise<void>;
  readonly call: <Reply>(method: string, path: string, body?: object) => Promise<Reply>;
  readonly issue: (provider: string, balance: number, currency?: string) => Promise<IssuedCard>;
  readonly balance: (card: IssuedCard) => Promise<number>;
  readonly expire: (card: IssuedCard) => Promise<unknown>;
  readonly books: (provider: string, currency?: string) => Promise<Totals>;
  readonly entries: (provider: string) => Promise<Entry[]>;
  readonly fault: (provider: string, operation: string, fault: string, more?: object) => Promise<unknown>;
}

export function sandboxControl(url: string): SandboxControl {
  async function call<Reply>(method: string, path: string, body?: object): Promise<Reply> {
    const response = await fetch(`${url}/control/${path}`, { method, body: body && JSON.stringify(body) });
    if (!response.ok) throw new Error(`The sandbox answered ${response.status}: ${await response.text()}`);
    return (await response.json()) as Reply;
  }
  return {
    call,
    issue: (provider, balance, currency = 'EUR') => call('POST', 'gift-cards', { provider, balance, currency }),
    balance: async ({ number }) => (await call<{ balance: number }>('GET', `gift-cards/${number}`)).balance,
    expire: ({ number }) => call('POST', `gift-cards/${number}/expire`),
    books: (provider, currency = 'EUR') => call('GET', `books/${provider}/${currency}`),
    entries: async (provider) => (await call<{ entries: Entry[] }>('GET', `entries/${provider}`)).entries,
    resume: (provider) => call('POST', 'faults/resume', { provider }),
    fault: (provider, operation, fault, more) => call('POST', 'faults', { provider, operation, fault, ...more }),
  };
}
