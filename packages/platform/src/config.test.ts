import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it, onTestFinished } from 'vitest';
import { kafkaAddress } from './bus/kafka/address.ts';
import { addresses, COMMON_SETTINGS, ConfigError, type Environment, readConfig } from './config.ts';
import { serviceTokens, tokenSettings } from './service-tokens.ts';
import { identityFor } from './tls.ts';

const TOKEN = 't'.repeat(32);
const SETTINGS = { ...COMMON_SETTINGS, ...tokenSettings('leg-psp') };
const LEAST = {
  LEGATO_TOKENS_RECONCILIATION_LEG_PSP: 'r'.repeat(32),
  DATABASE_URL: 'postgresql://localhost/legato',
  LEGATO_TOKENS_SESSION_LEG_PSP: TOKEN,
};
const read = (env: Environment = {}) => readConfig(SETTINGS, { ...LEAST, ...env });

describe('readConfig', () => {
  it('fills in defaults, also for empty values', () => {
    expect(read({ LEGATO_DATABASE_POOL: '' })).toMatchObject({
      LEGATO_DATABASE_POOL: 10,
      LEGATO_BEHIND_PROXY: false,
      LEGATO_TOKENS_SESSION_LEG_PSP: [TOKEN],
    });
  });

  it('refuses one secret for two pairs of services', () => {
    const config = read({ LEGATO_TOKENS_RECONCILIATION_LEG_PSP: TOKEN });
    expect(() => serviceTokens('leg-psp', config)).toThrow('have the same secret');
  });

  it('names everything that is missing at once', () => {
    expect(() => readConfig(SETTINGS, {})).toThrow(/DATABASE_URL: is required\s+LEGATO_TOKENS_SESSION_LEG_PSP: is req/);
  });

  it.each([
    ['DATABASE_URL', 'postgresql://user:hunter2@localhost'],
    ['DATABASE_URL', 'postgresql://user:hunter2/@localhost/legato'],
    ['DATABASE_URL', 'postgresql://user:hunter2@db.example/legato'],
    ['LEGATO_DATABASE_POOL', '-7'],
    ['LEGATO_TOKENS_SESSION_LEG_PSP', `${TOKEN},hunter2`],
    ['LEGATO_BEHIND_PROXY', 'perhaps'],
    ['LEGATO_KAFKA_SASL', '{"password": hunter2}'],
    ['LEGATO_KAFKA_SASL', '{"password": "hunter2"}'],
  ])('refuses %s=%s by name, without quoting a secret', (name, value) => {
    expect(() => read({ [name]: value })).toThrow(name);
    expect(() => read({ [name]: value })).not.toThrow('hunter2');
  });

  it('reads NAME_FILE in place of NAME', () => {
    const dir = mkdtempSync(join(tmpdir(), 'legato-config-'));
    onTestFinished(() => rmSync(dir, { recursive: true }));
    const path = join(dir, 'level');
    expect(() => read({ LEGATO_LOG_LEVEL_FILE: path })).toThrow(`LEGATO_LOG_LEVEL_FILE: cannot read ${path}`);
    writeFileSync(path, 'warn\n');
    expect(read({ LEGATO_LOG_LEVEL_FILE: path }).LEGATO_LOG_LEVEL).toBe('warn');
    expect(() => read({ LEGATO_LOG_LEVEL_FILE: path, LEGATO_LOG_LEVEL: 'info' })).toThrow('not both');
  });
});

describe('addresses', () => {
  it.each([
    ['legs.example:443', true],
    ['[::1]:443', true],
    ['127.0.0.1:1, 127.0.0.2:1', true],
    ['a.example:1,b.example:1', false],
    ['legs.example', false],
    [',', false],
  ])('%s is accepted: %s', (value, accepted) => {
    expect(addresses().safeParse(value).success).toBe(accepted);
  });

  it('refuses a port that cannot exist', () => {
    expect(addresses().safeParse('localhost:99999').success).toBe(false);
  });

  it('refuses a broker that is not host:port', () => {
    expect(() => read({ KAFKA_BROKERS: 'kafka://localhost:port' })).toThrow('KAFKA_BROKERS');
  });

  it('needs brokers for Kafka, and takes an authority to mean TLS', () => {
    expect(() => kafkaAddress(read())).toThrow('KAFKA_BROKERS is required');
    expect(() => kafkaAddress(read({ KAFKA_BROKERS: 'localhost:1', LEGATO_KAFKA_CERT: 'pem' }))).toThrow('Set both');
    const inClear = { mechanism: 'oauthbearer', tokenUrl: 'http://login.example', clientId: 'a', clientSecret: 'b' };
    expect(() => read({ LEGATO_KAFKA_SASL: JSON.stringify(inClear) })).toThrow('tokenUrl: must be https');
    expect(kafkaAddress(read({ KAFKA_BROKERS: 'localhost:1', LEGATO_KAFKA_CA: 'pem' })).ssl).toEqual({ ca: 'pem' });
  });
});

describe('a connection that leaves the machine', () => {
  it.each(['db.example/legato', 'localhost/legato?host=db.example', '10.0.0.1:5432/legato?sslmode='])(
    'to the database at %s must state whether it has TLS',
    (place) => {
      expect(() => read({ DATABASE_URL: `postgresql://${place}` })).toThrow('needs TLS');
    },
  );

  it.each([
    'db.example/legato?sslmode=verify-full',
    'db.example/legato?sslmode=disable',
    '[::1]:5432/legato',
    '%2Fvar%2Frun%2Fpostgresql/legato',
    '/legato?host=/var/run/postgresql',
  ])('is stated, or there is none, for the database at %s', (place) => {
    expect(read({ DATABASE_URL: `postgresql://${place}` }).DATABASE_URL).toContain(place);
  });

  it('to a broker must state whether it has TLS', () => {
    const ssl = (env?: Environment) => kafkaAddress(read({ KAFKA_BROKERS: 'localhost:1,kafka.example:1', ...env })).ssl;
    expect(ssl).toThrow('needs TLS');
    expect([ssl({ LEGATO_KAFKA_TLS: 'true' }), ssl({ LEGATO_KAFKA_TLS: 'false' })]).toEqual([true, false]);
  });
});

describe('identityFor', () => {
  it.each(['localhost:1', '127.0.0.1:1', '[::1]:1'])('lets %s go without TLS', (address) => {
    expect(identityFor(address, read())).toBeUndefined();
  });

  it.each(['0.0.0.0:1', '[::]:1', '127.example:1'])('wants TLS or a proxy for %s', (address) => {
    expect(() => identityFor(address, read())).toThrow('needs TLS');
    expect(identityFor(address, read({ LEGATO_BEHIND_PROXY: 'true' }))).toBeUndefined();
    expect(identityFor(address, read({ LEGATO_TLS_CERT: 'c', LEGATO_TLS_KEY: 'k' }))?.key).toEqual(Buffer.from('k'));
  });

  it.each(['LEGATO_TLS_CERT', 'LEGATO_TLS_KEY', 'LEGATO_TLS_CA'])('refuses %s alone', (name) => {
    expect(() => identityFor('localhost:1', read({ [name]: 'pem' }))).toThrow(ConfigError);
  });
});
