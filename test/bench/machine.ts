/** What Linux says that the processes cost. */
import { readFileSync } from 'node:fs';
import { cpus } from 'node:os';

/** Of every process on the machine. */
export function busyMs(): number {
  return cpus().reduce((total, { times }) => total + times.user + times.nice + times.sys + times.irq, 0);
}

export function cpuMsOf(pid: number): number {
  const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)?.split(' ') ?? [];
  return (Number(fields[11]) + Number(fields[12])) * 10;
}

function memoryMbOf(pid: number, field: string): number {
  const kb = new RegExp(`${field}:\\s+(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
  return Math.round(Number(kb) / 1024);
}

export const rssMbOf = (pid: number): number => memoryMbOf(pid, 'VmRSS');
export const peakRssMbOf = (pid: number): number => memoryMbOf(pid, 'VmHWM');
