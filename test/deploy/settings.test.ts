import { DATABASE_SETTINGS } from '@legato/platform/config';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import { loadService, SERVICE_NAMES, type ServiceName } from '../../packages/cli/src/services.ts';
import { SETTINGS as CONSOLE_SETTINGS } from '../../services/console/src/settings.ts';
import { COMPOSE, composeContainers, type Container, kubernetesContainers } from './containers.ts';

async function settingsOf({ command, service }: Container): Promise<z.ZodRawShape> {
  if (command === 'migrate') return DATABASE_SETTINGS;
  return service === 'console' ? CONSOLE_SETTINGS : (await loadService(service as ServiceName)).settings;
}

describe.each([
  ['Compose', composeContainers()],
  ['Kubernetes', kubernetesContainers()],
])('%s', (_, containers) => {
  it('migrates and serves every service', () => {
    const expected = ['serve console', ...SERVICE_NAMES.flatMap((name) => [`migrate ${name}`, `serve ${name}`])];
    expect(containers.map(({ command, service }) => `${command} ${service}`).toSorted()).toEqual(expected.toSorted());
  });

  describe.each(containers)('$command $service', (container) => {
    const { command, service, env, files } = container;
    const variables = Object.keys(env).filter((name) => !/^(OTEL|NODE)_/.test(name));
    const given = variables.map((name) => name.replace(/_FILE$/, ''));

    it('sets only real settings, each once', async () => {
      const settings = await settingsOf(container);
      expect(given.filter((name) => !(name in settings))).toEqual([]);
      expect(given).toEqual([...new Set(given)]);
    });

    it('gives every required setting, and valid values', async () => {
      const refused = Object.entries(await settingsOf(container))
        .filter(([name, schema]) => !env[`${name}_FILE`] && !z.safeParse(schema, env[name]).success)
        .map(([name]) => name);
      expect(refused).toEqual([]);
      // Optional in the schema, since a local stack can do without it.
      expect(given.includes('KAFKA_BROKERS')).toBe(command === 'serve' && service !== 'console');
    });

    it('leaves no address at its loopback default', async () => {
      const local = Object.entries(await settingsOf(container))
        .filter(([name, schema]) => JSON.stringify(z.safeParse(schema, env[name]).data ?? '').match(/"127\.0\.0\.1:/))
        .map(([name]) => name);
      expect(local).toEqual([]);
    });

    it('mounts every file that it names', () => {
      const named = variables.filter((name) => name.endsWith('_FILE')).map((name) => env[name]);
      expect(files).toEqual(expect.arrayContaining(named));
    });
  });
});

it('publishes the ports of Compose on loopback alone', () => {
  const published = Object.values(COMPOSE.services).flatMap(({ ports = [] }) => ports);
  expect(new Set(published.map((port) => port.split(':')[0]))).toEqual(new Set(['127.0.0.1']));
});
