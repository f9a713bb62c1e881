import { decodeEvent } from '@legato/client';
import { expect, it } from 'vitest';
import type { Span } from './collector.ts';
import { eventually, newPayment, type Rig, watchBooks } from './rig.ts';

export function shutdownTests(rig: () => Rig): void {
  it('loses nothing when every process gets SIGTERM with a payment in flight', async () => {
    const { first, sandbox, mesh, collector, completed, records } = rig();
    const moved = await watchBooks(rig());
    await sandbox.fault('stripe', 'authorize', 'delay', { delayMs: 3000 });
    const sessionId = (await first.pay(newPayment([await sandbox.issue('square', 4000)]))).session?.id;
    const spansOf = (name: string): Span[] =>
      collector.spans.filter((span) => span.name === name && span.attributes['legato.session_id'] === sessionId);

    // The authorization is committed with the answer to this call, and sent straight after it.
    await eventually(() => expect(spansOf('stripe prepare')).toHaveLength(1));
    expect(await moved()).not.toContain('stripe hold 6000');
    await Promise.all(mesh.replicas.map((replica) => replica.restart('SIGTERM')));

    const session = await completed(sessionId);
    expect(await moved()).toEqual(['square debit 4000', 'stripe hold 6000', 'stripe capture 6000']);
    // Unlike a crash: the call under way was seen through, its span was sent, and nothing had to be resent.
    expect(spansOf('stripe authorize')).toMatchObject([{ attributes: { 'legato.status': 'succeeded' } }]);
    expect(session.legs.flatMap(({ operations }) => operations.map(({ attempts }) => attempts))).toEqual([1, 1, 1, 1]);

    await eventually(async () => {
      const events = (await records()).filter(({ key }) => key === sessionId).map(decodeEvent);
      expect(events.map(({ type }) => type)).toContain('legato.session.completed');
      const sequences = [...new Set(events.map(({ sequence }) => Number(sequence)))];
      expect(sequences).toEqual(sequences.map((_, index) => index + 1));
    });
    // The successors carry the same trace on.
    await eventually(() => expect(spansOf('stripe capture')).toHaveLength(1));
    expect(spansOf('stripe capture')[0]?.traceId).toBe(spansOf('square debit')[0]?.traceId);
  });
}
