import { spawn, spawnSync, type SpawnOptions } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, existsSync, fstatSync, mkdirSync, openSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { open, readFile, rm } from 'node:fs/promises';
import { dirname } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';

const POLL_MS = 25;
const GRACE_MS = 10_000;
const READY_TIMEOUT_MS = 120_000;
const OUTPUT_TAIL_BYTES = 256 * 1024;
const QUOTED_LINES = 8;

export interface ChildOptions extends Pick<SpawnOptions, 'cwd' | 'env' | 'uid' | 'gid' | 'detached'> {
  /** What errors call it. */
  readonly name: string;
  readonly command: string;
  readonly args: readonly string[];
  readonly logFile: string;
  /** Holds the pid while the child lives, for `stopLeftover`. */
  readonly pidFile?: string;
}

export interface Exit {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
}

export interface Child {
  readonly pid: number;
  /** Never rejects. */
  readonly exited: Promise<Exit>;
  readonly running: () => boolean;
  /** The end of what this run has logged. */
  readonly output: () => Promise<string>;
  /** Resolves once `isReady` holds. Rejects, leaving no process behind, if the child exits or takes too long. */
  readonly ready: (isReady: () => boolean | Promise<boolean>, timeoutMs?: number) => Promise<void>;
  /** Sends the signal, then SIGKILL after the grace period. Harmless once the child has exited. */
  readonly stop: (signal?: NodeJS.Signals, graceMs?: number) => Promise<Exit>;
}

/** Starts a program with its output appended to a log file. */
export async function startChild(options: ChildOptions): Promise<Child> {
  const { name, command, args, logFile, pidFile, ...spawnOptions } = options;
  mkdirSync(dirname(logFile), { recursive: true });
  const log = openSync(logFile, 'a', 0o600);
  const logStart = fstatSync(log).size;
  const child = spawn(command, args, { ...spawnOptions, stdio: ['ignore', log, log] });
  closeSync(log);

  const { pid } = child;
  if (pid === undefined) {
    const [cause] = await once(child, 'error');
    throw new Error(`Could not start ${name}: ${String(cause)}`, { cause });
  }
  if (pidFile) writeFileSync(pidFile, String(pid));
  const exited = new Promise<Exit>((resolve) => {
    child.once('exit', (code, signal) => {
      if (pidFile) rmSync(pidFile, { force: true });
      resolve({ code, signal });
    });
  });

  const running = (): boolean => child.exitCode === null && child.signalCode === null;
  const output = (): Promise<string> => readTail(logFile, logStart);

  async function stop(signal: NodeJS.Signals = 'SIGTERM', graceMs: number = GRACE_MS): Promise<Exit> {
    child.kill(signal);
    const timer = setTimeout(() => child.kill('SIGKILL'), graceMs);
    return exited.finally(() => clearTimeout(timer));
  }

  async function ready(isReady: () => boolean | Promise<boolean>, timeoutMs: number = READY_TIMEOUT_MS): Promise<void> {
    try {
      const inTime = await poll(async () => !running() || isReady(), timeoutMs);
      if (!inTime) throw failure(options, `was not ready after ${timeoutMs / 1000} s`, await output());
      if (!running()) throw failure(options, `${describeExit(await exited)} before it was ready`, await output());
    } catch (error) {
      await stop('SIGKILL');
      throw error;
    }
  }

  return { pid, exited, running, output, ready, stop };
}

/** Runs a program to its end, and rejects unless it succeeds. */
export async function runChild(options: ChildOptions): Promise<void> {
  const child = await startChild(options);
  const exit = await child.exited;
  if (exit.code !== 0) throw failure(options, describeExit(exit), await child.output());
}

export function describeExit({ code, signal }: Exit): string {
  return signal ? `was ended by ${signal}` : `exited with code ${code}`;
}

/**
 * Stops a child that outlived a killed parent. Pids are reused, so the process is signalled only
 * while its command line holds `marker`, such as the path of its data.
 */
export async function stopLeftover(pidFile: string, marker: string, signal: NodeJS.Signals = 'SIGTERM'): Promise<void> {
  if (!existsSync(pidFile)) return;
  const pid = Number(await readFile(pidFile, 'utf8'));
  const isGone = (): boolean => !(pid > 0 && commandLineOf(pid).includes(marker));
  for (const next of [signal, 'SIGKILL'] as const) {
    if (!isGone()) signalProcess(pid, next);
    if (await poll(isGone, GRACE_MS)) return rm(pidFile, { force: true });
  }
  throw new Error(`Process ${pid}, left by an earlier run (${pidFile}), will not stop. End it and start again.`);
}

/** SIGKILLs a child together with its own children, as a power cut would. */
export async function killFamily(parent: Child): Promise<void> {
  if (!parent.running()) return;
  // Frozen first, so that it neither forks nor reaps while its children are listed.
  signalProcess(parent.pid, 'SIGSTOP');
  const listing = spawnSync('pgrep', ['-P', String(parent.pid)], { encoding: 'utf8' });
  const children = listing.error ? [] : listing.stdout.split('\n').filter(Boolean).map(Number);
  for (const pid of children) signalProcess(pid, 'SIGKILL');
  await poll(() => children.every((pid) => commandLineOf(pid) === ''), GRACE_MS);
  await parent.stop('SIGKILL');
}

function signalProcess(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch (cause) {
    if (commandLineOf(pid) !== '') throw new Error(`Could not send ${signal} to process ${pid}`, { cause });
  }
}

/** Empty for a process that has ended, even if nobody has reaped it yet. */
function commandLineOf(pid: number): string {
  if (process.platform !== 'linux') {
    const { stdout } = spawnSync('ps', ['-ww', '-o', 'args=', '-p', String(pid)], { encoding: 'utf8' });
    return stdout.includes('<defunct>') ? '' : stdout.trim();
  }
  try {
    return readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ');
  } catch {
    return '';
  }
}

async function poll(holds: () => boolean | Promise<boolean>, timeoutMs: number): Promise<boolean> {
  const deadline = performance.now() + timeoutMs;
  while (!(await holds())) {
    if (performance.now() > deadline) return false;
    await delay(POLL_MS);
  }
  return true;
}

async function readTail(path: string, earliest: number): Promise<string> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    const length = Math.max(0, Math.min(size - earliest, OUTPUT_TAIL_BYTES));
    const { buffer } = await file.read(Buffer.alloc(length), 0, length, size - length);
    return buffer.toString();
  } finally {
    await file.close();
  }
}

function failure({ name, logFile }: ChildOptions, what: string, output: string): Error {
  // Stack frames would push the cause out of the quotation.
  const lines = output.split('\n').filter((line) => line.trim() !== '' && !/^\s+(at |\.\.\. )/.test(line));
  return new Error([`${name} ${what}. Its log is ${logFile}`, ...lines.slice(-QUOTED_LINES)].join('\n  '));
}
