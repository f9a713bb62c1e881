/** Sessions, in a list and in figures. */
import type { Money, Session } from '@legato/client';
import { html } from 'hono/html';
import { type Tone, units } from './format.ts';
import { amount, badge, type Content, facts, type Html, link, prose, sessionPath, table, when } from './parts.ts';

const unlessZero = (value: Money | undefined, tone: Tone, label = ''): Content =>
  units(value) > 0 && html`<div class="toned ${tone}">${label} ${amount(value)}</div>`;

export function sessionTable(sessions: readonly Session[]): Html {
  return table(sessions, {
    Order: (one) => prose(link(sessionPath(one.id), one.orderReference)),
    Merchant: (one) => one.merchantId,
    Status: (one) => badge(one.status),
    Tenders: (one) => [...new Set(one.legs.map(({ provider }) => provider))].join(' + '),
    Created: (one) => when(one.createdAt),
    Trouble: (one) => [
      unlessZero(one.owedToBuyer, 'bad', 'Owes'),
      unlessZero(one.inDoubt, 'warn', 'In doubt'),
      unlessZero(one.stillHeld, 'warn', 'Still held'),
    ],
    Amount: (one) => amount(one.amount),
  });
}

export function figuresOf(session: Session): Html {
  return facts(
    {
      Order: amount(session.amount),
      Captured: amount(session.captured),
      Refunded: amount(session.refunded),
      'Not covered': units(session.remaining) > 0 && amount(session.remaining),
      'Owed to the buyer': unlessZero(session.owedToBuyer, 'bad'),
      'In doubt': unlessZero(session.inDoubt, 'warn'),
      'Still held': unlessZero(session.stillHeld, 'warn'),
    },
    'figures',
  );
}
