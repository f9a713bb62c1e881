import { chmod, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startChild } from '@legato/cli/local/child';
import { freePort } from '@legato/cli/local/ports';

/** PgBouncer in transaction mode, with far fewer connections to the server than the services have to it. */
export async function startPgBouncer(serverUrl: string): Promise<{ port: number; stop: () => Promise<void> }> {
  const { username, password, port: serverPort } = new URL(serverUrl);
  const [dir, port] = [await mkdtemp(join(tmpdir(), 'legato-pgbouncer-')), await freePort()];
  const settings = [
    '[databases]',
    `* = host=127.0.0.1 port=${serverPort}`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${port}`,
    'unix_socket_dir =',
    'auth_type = scram-sha-256',
    'auth_file = users.txt',
    'pool_mode = transaction',
    'default_pool_size = 3',
    'max_client_conn = 200',
  ];
  await chmod(dir, 0o755);
  await writeFile(join(dir, 'users.txt'), `"${username}" "${password}"\n`);
  await writeFile(join(dir, 'pgbouncer.ini'), `${settings.join('\n')}\n`);
  // It refuses to run as root.
  const args = [...(process.getuid?.() === 0 ? ['-u', 'postgres'] : []), 'pgbouncer.ini'];
  const child = await startChild({
    name: 'PgBouncer',
    command: 'pgbouncer',
    args,
    cwd: dir,
    logFile: join(dir, 'log'),
  });
  await child.ready(async () => (await child.output()).includes('process up'));
  return { port, stop: () => child.stop().then(() => rm(dir, { recursive: true })) };
}
