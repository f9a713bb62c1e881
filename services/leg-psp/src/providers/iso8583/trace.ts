/** The numbers by which a message is known. All follow from its stored serial, so every replica makes the same. */
import { DAY } from '@legato/machine';
import type { Serial } from '@legato/operations/provider';

const MAX_STAN = 999_999;

export const stanOf = ({ number }: Serial): string => String(((number - 1) % MAX_STAN) + 1).padStart(6, '0');

/** MMDDhhmmss, in UTC. */
export const timeOf = ({ at }: Serial): string => new Date(at).toISOString().replaceAll(/\D/g, '').slice(4, 14);

/** The year's last digit, the day of the year, the hour and the STAN. */
export function retrievalReferenceOf(serial: Serial): string {
  const year = new Date(serial.at).getUTCFullYear();
  const day = Math.floor((serial.at - Date.UTC(year, 0)) / DAY) + 1;
  return `${year % 10}${String(day).padStart(3, '0')}${timeOf(serial).slice(4, 6)}${stanOf(serial)}`;
}

/** DE90. There is no forwarding institution. */
export function originalDataOf(mti: string, serial: Serial, acquirerId: string): string {
  return `${mti}${stanOf(serial)}${timeOf(serial)}${acquirerId.padStart(11, '0')}${'0'.repeat(11)}`;
}
