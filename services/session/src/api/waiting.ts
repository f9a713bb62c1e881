import type { Instance } from '@legato/machine';
import { unavailable } from '@legato/platform/failure';
import { waitingOn } from '../rules/legs.ts';
import type { Session } from '../rules/session.ts';
import type { Api } from './context.ts';

export const isQuiet = (session: Session): boolean => waitingOn(session) !== 'PROVIDER';

/** The session once it waits on no provider, or as it is at the time-out. */
export async function onceQuiet(runtime: Api['runtime'], from: Instance<Session>, timeoutMs: number): Promise<Session> {
  const deadline = Date.now() + timeoutMs;
  const last = await runtime.watch(from, isQuiet, timeoutMs);
  if (isQuiet(last.state)) return last.state;
  if (Date.now() < deadline) throw unavailable('This replica is stopping.');
  return ((await runtime.read(from.id)) ?? last).state;
}
