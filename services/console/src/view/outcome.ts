/** How an action ended, carried to the next page in a signed cookie. No address can claim that something was done. */
import { createHmac } from 'node:crypto';
import { deleteCookie, getCookie, setCookie } from 'hono/cookie';
import type { Visit } from '../visit.ts';
import type { Tone } from './format.ts';

export interface Outcome {
  readonly tone: Tone;
  readonly text: string;
}

const COOKIE = 'legato-outcome';
const SECONDS = 60;

const sign = (visit: Visit, path: string, content: string): string =>
  createHmac('sha256', visit.var.csrf).update(`${path}\n${content}`).digest('base64url');

export function tell(visit: Visit, path: string, outcome: Outcome): Response {
  const content = Buffer.from(JSON.stringify(outcome)).toString('base64url');
  const value = `${content}.${sign(visit, new URL(path, visit.req.url).pathname, content)}`;
  setCookie(visit, COOKIE, value, { httpOnly: true, sameSite: 'Strict', path: '/', maxAge: SECONDS });
  return visit.redirect(path, 303);
}

/** It is given once, and only to the page that it was meant for. */
export function takeOutcome(visit: Visit): Outcome | undefined {
  const [content = '', signature] = getCookie(visit, COOKIE)?.split('.') ?? [];
  if (!visit.var.csrf || visit.req.header('x-refresh')) return undefined;
  if (signature !== sign(visit, new URL(visit.req.url).pathname, content)) return undefined;
  deleteCookie(visit, COOKIE, { path: '/' });
  return JSON.parse(Buffer.from(content, 'base64url').toString()) as Outcome;
}
