import { existsSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { runChild, startChild, stopLeftover } from './child.ts';

const FOR_EVER = 'console.log("up"); setInterval(() => {}, 1000)';

let dir: string;
beforeEach(() => void (dir = mkdtempSync(join(tmpdir(), 'legato-child-'))));
afterEach(() => rmSync(dir, { recursive: true }));

const node = (script: string) => ({
  name: 'Probe',
  command: process.execPath,
  args: ['-e', script, dir],
  logFile: join(dir, 'probe.log'),
  pidFile: join(dir, 'probe.pid'),
});

async function started(script: string) {
  const child = await startChild(node(script));
  await child.ready(async () => (await child.output()).includes('up'));
  return child;
}

it('appends to the log, and quotes only the failed run', async () => {
  await runChild(node('console.log("first")'));
  await expect(runChild(node('console.error("disk full"); process.exit(3)'))).rejects.toThrow(
    `Probe exited with code 3. Its log is ${join(dir, 'probe.log')}\n  disk full`,
  );
  expect(readFileSync(join(dir, 'probe.log'), 'utf8')).toBe('first\ndisk full\n');
});

it('names a program that is not there', async () => {
  await expect(startChild({ ...node(''), command: join(dir, 'absent') })).rejects.toThrow(/start Probe.*ENOENT/);
});

it('reports a child that exits before it is ready', async () => {
  await expect(started('process.exit(1)')).rejects.toThrow('Probe exited with code 1 before it was ready');
});

it('ends a child that is never ready', async () => {
  const child = await startChild(node(FOR_EVER));
  await expect(child.ready(() => false, 0)).rejects.toThrow('was not ready');
  expect(child.running()).toBe(false);
});

it('kills a child that ignores the signal', async () => {
  const child = await started(`process.on("SIGTERM", () => {}); ${FOR_EVER}`);
  expect(await child.stop('SIGTERM', 10)).toEqual({ code: null, signal: 'SIGKILL' });
  expect(existsSync(join(dir, 'probe.pid'))).toBe(false);
});

it('stops a leftover', async () => {
  const child = await started(FOR_EVER);
  await stopLeftover(join(dir, 'probe.pid'), dir);
  expect((await child.exited).signal).toBe('SIGTERM');
});

it("spares a stranger who has a leftover's pid", async () => {
  const child = await started(FOR_EVER);
  await stopLeftover(join(dir, 'probe.pid'), 'another program');
  expect((await child.stop('SIGINT')).signal).toBe('SIGINT');
});
