/** A webhook or a Kafka record that is stored until it has been processed. The dead ones are the dead-letter queue. */
import { createHash } from 'node:crypto';
import {
  backoff,
  type Context,
  type Decision,
  type Machine,
  MINUTE,
  type Note,
  NOTHING,
  SECOND,
} from '@legato/machine';

export interface Letter {
  readonly status: 'WAITING' | 'DONE' | 'DEAD' | 'DISMISSED';
  readonly source: string;
  /** Once it is processed, only its digest is kept, since a webhook may name the buyer. */
  readonly body: string;
  readonly digest?: string;
  readonly receivedAt: number;
  readonly attempts: number;
  readonly dueAt: number;
  readonly error: string;
  readonly owner?: string;
}

/** A letter is dead when trying again cannot help. */
export type Delivery = { readonly result: 'done' } | { readonly result: 'dead' | 'failed'; readonly error: string };

export type LetterInput =
  | { readonly type: 'receive'; readonly source: string; readonly body: string; readonly deadBecause?: string }
  | { readonly type: 'attempt' }
  | { readonly type: 'delivered'; readonly attempt: number; readonly delivery: Delivery }
  | { readonly type: 'replay' }
  | { readonly type: 'assign'; readonly owner: string }
  | { readonly type: 'dismiss'; readonly note: string };

export interface LetterShape {
  readonly state: Letter;
  readonly input: LetterInput;
  readonly event: never;
  readonly call: 'deliver';
  readonly refusal: 'UNKNOWN_LETTER' | 'DISAGREES';
}

export const DEAD_TAG = 'dead-letter';
export const DISMISSED_TAG = 'dismissed-letter';
const MAX_ATTEMPTS = 15;
const LEASE_MS = 5 * SECOND;

export const letterMachine: Machine<LetterShape> = {
  decide,
  next: ({ status, dueAt }) => (status === 'WAITING' ? { at: dueAt, input: { type: 'attempt' } } : undefined),
  tags: ({ status }) => (status === 'DEAD' ? [DEAD_TAG] : status === 'DISMISSED' ? [DISMISSED_TAG] : []),
};

function decide(letter: Letter | undefined, input: LetterInput, { now }: Context): Decision<LetterShape> {
  if (input.type === 'receive') {
    const isSame = letter?.digest ? letter.digest === digestOf(input.body) : letter?.body === input.body;
    if (letter) return isSame ? NOTHING : { type: 'refusal', refusal: 'DISAGREES' };
    const { source, body, deadBecause: error = '' } = input;
    return change({
      status: error ? 'DEAD' : 'WAITING',
      source,
      body,
      receivedAt: now,
      attempts: 0,
      dueAt: now,
      error,
    });
  }
  if (!letter) return { type: 'refusal', refusal: 'UNKNOWN_LETTER' };

  switch (input.type) {
    case 'attempt':
      if (letter.status !== 'WAITING') return NOTHING;
      if (letter.attempts >= MAX_ATTEMPTS) return die(letter, letter.error || 'Processing it never ended.');
      return { ...change({ ...letter, attempts: letter.attempts + 1, dueAt: now + LEASE_MS }), calls: ['deliver'] };
    case 'delivered': {
      const { delivery, attempt } = input;
      if (letter.status !== 'WAITING') return NOTHING;
      if (delivery.result === 'done')
        return change({ ...letter, status: 'DONE', error: '', body: '', digest: digestOf(letter.body) });
      if (delivery.result === 'dead') return die(letter, delivery.error);
      if (attempt !== letter.attempts) return NOTHING;
      return change({ ...letter, error: delivery.error, dueAt: now + backoff(attempt, SECOND / 4, MINUTE) });
    }
    case 'replay':
      if (letter.status !== 'DEAD') return NOTHING;
      return change({ ...letter, status: 'WAITING', attempts: 0, dueAt: now }, { kind: 'request', text: 'Replay' });
    case 'assign':
      if (letter.status !== 'DEAD' || letter.owner === input.owner) return NOTHING;
      return change({ ...letter, owner: input.owner }, { kind: 'request', text: `Assigned to ${input.owner}` });
    case 'dismiss':
      if (letter.status !== 'DEAD') return NOTHING;
      return change({ ...letter, status: 'DISMISSED' }, { kind: 'request', text: `Dismissed: ${input.note}` });
  }
}

function digestOf(body: string): string {
  return createHash('sha256').update(body).digest('base64url');
}

function die(letter: Letter, error: string): Decision<LetterShape> {
  return change({ ...letter, status: 'DEAD', error }, { kind: 'rejected', text: error });
}

function change(state: Letter, ...notes: Note[]): Extract<Decision<LetterShape>, { type: 'change' }> {
  return { type: 'change', state, notes, events: [], calls: [] };
}
