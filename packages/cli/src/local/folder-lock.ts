/** Keeps a second stack out of a folder. */
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import type { ModeOptions } from './mode.ts';

const LOCK_STALE_MS = 10_000;

/**
 * A stack that is suspended, by Ctrl-Z or a debugger, lets its lock go stale just as a killed one does. So it also listens
 * on a socket, at which the kernel takes connections for exactly as long as the process exists.
 */
export async function lockFolder(dir: string, defer: ModeOptions['defer']): Promise<void> {
  const taken = (cause?: unknown): Error =>
    new Error(`Another stack is running in ${dir}, or is suspended. Stop it, or choose another --dir.`, { cause });
  const ownerFile = join(dir, 'owner');
  if (await readFile(ownerFile, 'utf8').then(isListening, () => false)) throw taken();

  // It waits out the lock of a stack that was killed.
  const retries = { retries: LOCK_STALE_MS / 500 + 4, factor: 1, minTimeout: 500 };
  defer(
    await lock(dir, { lockfilePath: join(dir, 'lock'), stale: LOCK_STALE_MS, retries }).catch((cause: unknown) => {
      throw taken(cause);
    }),
  );

  // Not in the folder itself, since a socket's whole path must fit in about 100 bytes.
  const sockets = await mkdtemp('/tmp/legato-');
  defer(() => rm(sockets, { recursive: true, force: true }));
  const path = join(sockets, 'owner');
  const server = createServer((socket) => socket.destroy()).listen(path);
  await once(server.unref(), 'listening');
  defer(() => server.close());
  await writeFile(ownerFile, path);
  defer(() => rm(ownerFile, { force: true }));
}

async function isListening(path: string): Promise<boolean> {
  if (path === '') return false;
  const socket = connect(path);
  return once(socket, 'connect')
    .then(() => true)
    .catch(() => false)
    .finally(() => socket.destroy());
}
