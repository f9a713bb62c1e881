import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, utimes, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { lockFolder } from './folder-lock.ts';
import { startStack } from './stack.ts';

it("refuses a suspended stack's folder, and takes a killed one's", async () => {
  const dir = await mkdtemp(join(tmpdir(), 'legato-lock-'));
  const script = `
    const { lockFolder } = await import('${import.meta.url.replace('.test', '')}');
    await lockFolder('${dir}', () => {});
    console.log('locked');
    setInterval(() => {}, 1000);`;
  const first = spawn(process.execPath, ['--import=tsx', '--input-type=module', '--eval', script]);
  const stops: (() => unknown)[] = [() => rm(dir, { recursive: true })];
  onTestFinished(async () => {
    first.kill('SIGKILL');
    for (const stop of stops.toReversed()) await stop();
  });
  await once(first.stdout, 'data');
  const sockets = dirname(await readFile(join(dir, 'owner'), 'utf8'));
  stops.push(() => rm(sockets, { recursive: true }));
  const second = () => lockFolder(dir, (stop) => void stops.push(stop));

  first.kill('SIGSTOP');
  await utimes(join(dir, 'lock'), 0, 0);
  await expect(second()).rejects.toThrow('is suspended');

  first.kill('SIGKILL');
  await once(first, 'exit');
  await expect(second()).resolves.toBeUndefined();
});

it('refuses to start the embedded stack in the folder of a mesh', async () => {
  const dir = await mkdtemp(join(tmpdir(), 'legato-lock-'));
  onTestFinished(() => rm(dir, { recursive: true }));
  await writeFile(join(dir, 'kafka.cluster'), '');
  await expect(startStack({ dir, randomPorts: true })).rejects.toThrow('was started with --mesh');
});
