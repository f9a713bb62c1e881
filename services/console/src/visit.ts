/** One request, and what is known of who made it. */
import type { Money } from '@legato/client';
import { wireMoney } from '@legato/contracts/money';
import { fromDecimal, isCurrency, MAX_MINOR_UNITS } from '@legato/money';
import type { Context, Hono } from 'hono';
import { HTTPException } from 'hono/http-exception';
import type { Api } from './api.ts';

export interface User {
  readonly name: string;
  readonly canAct: boolean;
  readonly canRefund: boolean;
  /** False for the support role, which sees payments and nothing else. */
  readonly seesLists: boolean;
  /** Empty for a key that is not limited to some. */
  readonly merchants: readonly string[];
}

/** A form that was refused, while its page is drawn again. */
export interface Refused {
  readonly to: string;
  readonly form: URLSearchParams;
  readonly text: string;
  /** The page still has the form, and shows the refusal there. */
  shown?: boolean;
}

export interface Scope {
  Bindings: { readonly refused?: Refused };
  Variables: {
    api: Api;
    /** For work that outlasts the handler, such as a download: `api` is closed by then. */
    withApi: <Result>(job: (api: Api) => Promise<Result>) => Promise<Result>;
    csrf: string;
    /** Unset before sign-in, and while the session service is down. */
    user?: User;
    /** Set once a form has passed the CSRF check. */
    form?: URLSearchParams;
    traceUrl?: string;
  };
}

export type App = Hono<Scope>;
export type Visit = Context<Scope>;

export function refuse(status: 400 | 403 | 404 | 413 | 421, message: string): never {
  throw new HTTPException(status, { message });
}

export const field = (visit: Visit, name: string): string => visit.var.form?.get(name)?.trim() ?? '';

export function parseAmount(text: string, currency: string, least = 1): Money {
  const amount = isCurrency(currency) ? fromDecimal(text, currency) : undefined;
  if (!amount || amount.minorUnits < least || amount.minorUnits > MAX_MINOR_UNITS) {
    refuse(
      400,
      `"${text}" is not an amount of ${currency}. Give a positive number, with no commas, and a point before any decimals.`,
    );
  }
  return wireMoney(amount.minorUnits, currency);
}

/** This page's address, with some of its query changed. What is empty is left out. */
export function here(
  { req }: Visit,
  changes: Readonly<Record<string, string>> = {},
  path: string = new URL(req.url).pathname,
): string {
  const query = new URL(req.url).searchParams;
  for (const [name, value] of Object.entries(changes)) query.set(name, value);
  const kept = new URLSearchParams([...query].filter(([, value]) => value !== ''));
  return kept.size > 0 ? `${path}?${kept.toString()}` : path;
}

export function download(visit: Visit, name: string, csv: string): Response {
  return visit.body(csv, 200, {
    'content-type': 'text/csv; charset=utf-8',
    'content-disposition': `attachment; filename="${name}.csv"`,
  });
}
