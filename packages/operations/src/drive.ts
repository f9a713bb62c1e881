import type { Command } from '@legato/contracts/leg';
import { type Cause, type Runtime, SECOND } from '@legato/machine';
import { type Leg, type LegShape, waitingOn } from './rules/index.ts';

/** Less than the session's time-out. A slower provider's answer reaches the session through Kafka. */
const REPLY_WAIT_MS = 3 * SECOND;

const isQuiet = (leg: Leg): boolean => waitingOn(leg) !== 'PROVIDER';

/** Gives a leg its commands, and waits briefly for the provider. Undefined if the leg, or a command, is missing. */
export async function drive(
  runtime: Runtime<LegShape>,
  legId: string,
  commands: readonly Command[],
  { origin, traceContext }: Cause,
): Promise<Leg | undefined> {
  const options = { origin, traceContext, isRequest: true, probablyNew: commands[0]?.number === 1 };
  const result = await runtime.apply(legId, { type: 'commands', commands }, options);
  const instance = 'instance' in result ? result.instance : undefined;
  return instance && (commands.length > 0 ? await runtime.watch(instance, isQuiet, REPLY_WAIT_MS) : instance).state;
}
