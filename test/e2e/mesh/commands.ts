import { join } from 'node:path';
import { expect, it } from 'vitest';
import { findPostgres } from '@legato/cli/local/programs';
import { loadSecrets } from '@legato/cli/local/secrets';
import { settingsFor } from '@legato/cli/local/settings';
import { type Output, type Rig, run } from './rig.ts';

const legato = (args: string[], env: NodeJS.ProcessEnv): Promise<Output> =>
  run(process.execPath, ['--import', 'tsx', 'packages/cli/src/main.ts', ...args], { PATH: process.env.PATH, ...env });

export function commandTests(rig: () => Rig): void {
  function serve(changes: NodeJS.ProcessEnv): Promise<Output> {
    const { stack, mesh } = rig();
    return legato(['serve', 'session'], {
      ...settingsFor('session', 0, {
        accounts: {},
        testAccounts: [],
        ports: stack.ports,
        secrets: loadSecrets(stack.dir),
      }),
      ...mesh.databaseOf('session'),
      KAFKA_BROKERS: mesh.broker.brokers.join(),
      LEGATO_LISTEN: '127.0.0.1:0',
      ...changes,
    });
  }

  async function emptyDatabase(name: string): Promise<NodeJS.ProcessEnv> {
    const { postgres } = rig().mesh;
    const created = await run(join(findPostgres() ?? '', 'psql'), [
      '-Xc',
      `create database ${name}`,
      postgres.url('postgres'),
    ]);
    expect(created.code, created.stderr).toBe(0);
    return { DATABASE_URL: postgres.url(name) };
  }

  it.concurrent('serve names every wrong setting, and quotes no secret', async () => {
    const { code, stdout, stderr } = await serve({
      DATABASE_URL: undefined,
      LEGATO_FINGERPRINT_KEY: 'a-short-secret',
      LEGATO_LEG_PSP: 'no-port',
      LEGATO_IDEMPOTENCY_TTL_SECONDS: '0',
    });
    expect(code).toBe(1);
    expect(stderr).toContain('DATABASE_URL: is required');
    expect(stderr).toContain('LEGATO_FINGERPRINT_KEY: must have at least 32 characters');
    expect(stderr).toMatch(/LEGATO_LEG_PSP.*must be host:port/);
    expect(stderr).toContain('LEGATO_IDEMPOTENCY_TTL_SECONDS');
    expect(stdout + stderr).not.toContain('a-short-secret');
  });

  it.concurrent('serve refuses a database that is not migrated, and says what to run', async () => {
    const { code, stderr } = await serve(await emptyDatabase('unmigrated'));
    expect(code).toBe(1);
    expect(stderr).toContain('Run: legato migrate session');
  });

  it('migrate succeeds twice at once, and applies each migration once', async () => {
    const database = await emptyDatabase('contended');
    const runs = await Promise.all([0, 1].map(() => legato(['migrate', 'session', '--json'], database)));
    expect(runs).toMatchObject([{ code: 0 }, { code: 0 }]);
    const applied = runs.flatMap(({ stdout }) => (JSON.parse(stdout) as { applied: string[] }).applied);
    expect(applied).toContain('machine-0001');
    expect(applied).toEqual([...new Set(applied)]);
  });
}
