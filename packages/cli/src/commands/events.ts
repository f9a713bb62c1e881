import { type LegatoEvent, onEvent, PAYMENTS_TOPIC } from '@legato/client';
import { PaymentEvent } from '@legato/contracts/payment-event';
import type { BusRecord } from '@legato/platform/bus/bus';
import type { Command } from 'commander';
import { DEFAULT_DIR, type Endpoints, readEndpoints } from '../endpoints.ts';
import { readEventFile } from '../local/event-file.ts';
import { bare, print } from '../output.ts';
import { clientCommand, isRemote, type Reach } from './connection.ts';

interface EventOptions extends Reach {
  readonly session?: string;
  readonly follow?: boolean;
}

export function addEventsCommand(program: Command): void {
  clientCommand(program, 'events', 'Print the public events, one a line. For a remote Legato, set KAFKA_BROKERS.')
    .option('--session <id>', 'only those of this session')
    .option('-f, --follow', 'go on as new ones come')
    .action(async (options: EventOptions) => {
      const dir = options.dir ?? DEFAULT_DIR;
      const remote = isRemote(options) || (options.dir === undefined && Boolean(process.env.KAFKA_BROKERS));
      const take = onEvent(new Map(), (event) => {
        if (options.session && event.session.id !== options.session) return;
        const { id, type, time, traceparent } = event;
        print(options, { id, type, time, traceparent, ...(PaymentEvent.toJSON(event) as object) }, () =>
          describe(event),
        );
      });
      for await (const record of await records(dir, remote ? undefined : readEndpoints(dir), options.follow ?? false)) {
        await take(record);
      }
    });
}

/** The public records of a local stack, or without one, of the brokers that the environment names. */
export async function records(
  dir: string,
  local: Endpoints | undefined,
  follow: boolean,
): Promise<AsyncIterable<BusRecord>> {
  if (local?.kafka === null) return readEventFile(dir, follow);
  const { kafkaAddress, readTopic } = await import('@legato/platform/bus/kafka/index');
  const { KAFKA_SETTINGS, readConfig } = await import('@legato/platform/config');
  const address = kafkaAddress(readConfig(KAFKA_SETTINGS, local ? { KAFKA_BROKERS: local.kafka } : process.env));
  return readTopic({ ...address, topic: PAYMENTS_TOPIC, follow });
}

function describe({ time, session, sequence, type, origin, legId, legStatus }: LegatoEvent): string {
  const leg = legId && (legStatus.endsWith('UNSPECIFIED') ? legId : `${legId} ${bare(legStatus)}`);
  return [time, session.id, String(sequence).padStart(2), type.padEnd(34), bare(origin).padEnd(14), leg]
    .join('  ')
    .trimEnd();
}
