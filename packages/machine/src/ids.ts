/** Such as `ses_01a3…`: the time, then the random end of a UUID. Ids sort by age, which keeps their indexes compact. */
export function sortableId(prefix: string, now: number, uuid: string): string {
  return `${prefix}_${now.toString(16).padStart(12, '0')}${uuid.slice(0, 8)}${uuid.slice(-12)}`;
}
