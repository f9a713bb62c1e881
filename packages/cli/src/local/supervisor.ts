/** Keeps one replica of a service running as `legato serve`. */
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import type { Environment } from '@legato/platform/config';
import { MAIN, pathIn } from '../installation.ts';
import { type Child, describeExit, startChild, stopLeftover } from './child.ts';
import type { ModeOptions } from './mode.ts';

export interface Replica {
  readonly name: string;
  readonly logFile: string;
  readonly pid: () => number;
  /** Signals the process, and resolves once its successor serves. */
  readonly restart: (signal: NodeJS.Signals) => Promise<void>;
  readonly stop: () => Promise<void>;
}

export interface SupervisorOptions extends ModeOptions {
  readonly main?: readonly string[] | undefined;
}

/** As in deploy/. A payment's objects then die young, and are not copied. */
const YOUNG_GENERATION = '--max-semi-space-size=32';
const RESTART_DELAY_MS = 200;
const STOP_GRACE_MS = 30_000;

export async function supervise(
  name: string,
  index: number,
  env: Environment,
  { dir, onChange, onProgress, main = MAIN }: SupervisorOptions,
): Promise<Replica> {
  const label = index === 0 ? name : `${name}-${index + 1}`;
  const title = `legato ${label} in ${dir}`;
  const [logFile, pidFile] = [join(dir, 'logs', `${label}.log`), join(dir, `${label}.pid`)];
  let stopped = false;
  let child: Child;

  async function launch(): Promise<void> {
    const args = [`--title=${title}`, YOUNG_GENERATION, ...main, 'serve', name];
    const cwd = pathIn('.');
    const own = (child = await startChild({
      name: label,
      command: process.execPath,
      args,
      cwd,
      env,
      logFile,
      pidFile,
    }));
    await own.ready(async () => (await own.output()).includes('"msg":"Serving"'));
  }

  async function relaunch(): Promise<void> {
    const exit = await child.exited;
    await delay(RESTART_DELAY_MS);
    if (!stopped) onProgress(`${label} ${describeExit(exit)}; starting it again`);
    while (!stopped) {
      const serving = await launch().then(
        () => true,
        () => false,
      );
      if (serving) return onChange();
      await delay(RESTART_DELAY_MS);
    }
  }

  await stopLeftover(pidFile, title);
  await launch();
  let successor = Promise.resolve();
  const watching = (async () => {
    while (!stopped) await (successor = relaunch());
  })();

  return {
    name,
    logFile,
    pid: () => child.pid,
    async restart(signal) {
      const next = successor;
      await child.stop(signal, STOP_GRACE_MS);
      await next;
    },
    async stop() {
      stopped = true;
      await child.stop('SIGTERM', STOP_GRACE_MS);
      await watching;
    },
  };
}
