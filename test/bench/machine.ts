/** What Linux says that the processes cost. */
import { readFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { sum } from '@legato/money';

/** Of every process on the machine. */
export function busyMs(): number {
  return cpus().reduce((total, { times }) => total + times.user + times.nice + times.sys + times.irq, 0);
}

/** Empty for a process that has just ended. */
function statOf(pid: number): string[] {
  try {
    return readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)?.split(' ') ?? [];
  } catch {
    return [];
  }
}

export function cpuMsOf(pid: number): number {
  const fields = statOf(pid);
  return (Number(fields[11] ?? 0) + Number(fields[12] ?? 0)) * 10;
}

/** Of a process and its children, living or not. */
export function treeCpuMsOf(pid: number): number {
  const fields = statOf(pid);
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').split(' ').filter(Boolean);
  return (
    cpuMsOf(pid) + (Number(fields[13]) + Number(fields[14])) * 10 + sum(children, (child) => cpuMsOf(Number(child)))
  );
}

/** The kernel counts in units of 1,024 bytes, and a megabyte here is a million. */
export const megabytes = (kib: string | undefined): number => Math.round((Number(kib ?? 0) * 1024) / 1e6);

function memoryMbOf(pid: number | undefined, field: string): number {
  return megabytes(new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]);
}

export const rssMbOf = (pid: number): number => memoryMbOf(pid, 'VmRSS');
export const peakRssMbOf = (pid: number | undefined): number => memoryMbOf(pid, 'VmHWM');
