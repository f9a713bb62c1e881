/** Runs the commands of docs/outside-clients.md, as they are written there. */
import { spawnSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { beforeAll, describe, expect, it } from 'vitest';
import { eventually, type Rig, ROOT, run, watchBooks } from './rig.ts';

const missing = ['grpcurl', 'kcat', 'jq', 'curl'].filter((program) => spawnSync(program, ['-h']).error);

export function outsideClientTests(rig: () => Rig): void {
  describe.skipIf(missing.length > 0 && !process.env.CI)('grpcurl and kcat', () => {
    let moved: () => Promise<string[]>;
    let session: { id: string; status: string };

    async function follow(heading: string, sessionId = ''): Promise<string> {
      const sections = (await readFile(join(ROOT, 'docs/outside-clients.md'), 'utf8')).split(/^## /m);
      const script = ['Set up', heading].map((wanted) => {
        const commands = sections.find((section) => section.startsWith(wanted))?.match(/```sh\n(.*?)```/s)?.[1];
        if (!commands) throw new Error(`The page has no commands under "${wanted}"`);
        return commands;
      });
      const env = { ...process.env, STACK: rig().stack.dir, SESSION: sessionId };
      const { code, stdout, stderr } = await run('bash', ['-euo', 'pipefail', '-c', script.join('\n')], env);
      expect(code, stderr).toBe(0);
      return stdout;
    }

    beforeAll(async () => {
      moved = await watchBooks(rig());
      ({ session } = JSON.parse(await follow('Take a payment')) as { session: typeof session });
    });

    it('grpcurl finds the API by reflection, and checks health', async () => {
      const output = await follow('Explore the API');
      expect(output).toContain('legato.session.v1.SessionService\n');
      expect(output).toContain('string idempotency_key');
      expect(output).toContain('"status": "SERVING"');
    });

    it('grpcurl checks health by reflection alone', async () => {
      const { stdout } = await run('grpcurl', [
        '-plaintext',
        rig().stack.endpoints.grpc,
        'grpc.health.v1.Health/Check',
      ]);
      expect(stdout).toContain('"status": "SERVING"');
    });

    it('grpcurl takes a payment', async () => {
      expect(session.status).toBe('SESSION_STATUS_COMPLETED');
      expect(await moved()).toEqual(['square debit 4000', 'stripe hold 6000', 'stripe capture 6000']);
    });

    it('kcat reads its events in order, as CloudEvents', async () => {
      const lines = await eventually(async () => {
        const output = await follow('Read its events', session.id);
        expect(output).toContain('legato.session.completed');
        return output.trim().split('\n');
      });
      const events = lines.map((line) => {
        const [key, partition, headers = ''] = line.split(' ');
        return { key, partition, ...Object.fromEntries(headers.split(',').map((header) => header.split('='))) };
      });
      // A relay that hands its work over may publish an event twice.
      const distinct = [...new Map(events.map((event) => [event.ce_id, event])).values()];
      expect(distinct).toEqual(
        distinct.map((_, index) => ({
          key: session.id,
          partition: events[0].partition,
          ce_specversion: '1.0',
          ce_id: `${session.id}-${index + 1}`,
          ce_source: '/legato/session',
          ce_type: expect.stringMatching(/^legato\.(session|leg)\./),
          ce_time: expect.stringMatching(/^\d{4}-\d\d-\d\dT[\d:.]+Z$/),
          ce_subject: session.id,
          'content-type': 'application/protobuf',
          traceparent: expect.stringMatching(/^00-[\da-f]{32}-[\da-f]{16}-01$/),
        })),
      );
      const milestones = distinct
        .map(({ ce_type }) => ce_type)
        .filter((type) => /created|submitted|completed/.test(type));
      expect(milestones).toEqual(['legato.session.created', 'legato.session.submitted', 'legato.session.completed']);
    });

    it('buf decodes a value that kcat read', async () => {
      const event = await eventually(async (): Promise<unknown> =>
        JSON.parse(await follow('Decode an event', session.id)),
      );
      expect(event).toMatchObject({ sequence: '1', origin: 'ORIGIN_API', session: { id: session.id } });
    });
  });
}
