/** Reads what people type for an option. */
import { InvalidArgumentError, Option } from 'commander';
import { DateTime, IANAZone } from 'luxon';
import { bare } from '../output.ts';

/** An option that takes an API enum's value by its bare name, in any case, with `_` or `-`. */
export function enumOption(flags: string, description: string, values: Readonly<Record<string, string>>): Option {
  const known = Object.values(values).filter((value) => !/UNSPECIFIED|UNRECOGNIZED/.test(value));
  const names = known.map((value) => bare(value).toLowerCase()).join(', ');
  return new Option(flags, `${description}: ${names}`).argParser((text) => {
    const found = known.find((value) => bare(value) === text.toUpperCase().replaceAll('-', '_'));
    if (!found) throw new InvalidArgumentError(`It must be one of ${names}.`);
    return found;
  });
}

/** Epoch milliseconds, in UTC unless it has an offset. A day alone stands for its `edge`. */
export function parseTime(text: string, edge: 'start' | 'end'): number {
  const now = DateTime.utc();
  const written = text.trim().toUpperCase();
  const days: Record<string, string> = { TODAY: now.toISODate(), YESTERDAY: now.minus({ days: 1 }).toISODate() };
  const iso = days[written] ?? written.replace(' ', 'T');
  const time = written === 'NOW' ? now : DateTime.fromISO(iso, { zone: 'utc' });
  // 03/04/2026 is March to some and April to others, so only the year may come first.
  if (!time.isValid || !/^(NOW$|\d{4}-\d\d-\d\d)/.test(iso)) {
    throw new InvalidArgumentError(
      'Write a date such as 2026-03-31, "2026-03-31 14:00" or 2026-03-31T14:00+02:00, or today, yesterday or now.',
    );
  }
  return time.plus({ days: edge === 'end' && iso.length === 'YYYY-MM-DD'.length ? 1 : 0 }).toMillis();
}

export function parseZone(zone: string): string {
  if (IANAZone.isValidZone(zone)) return zone;
  throw new InvalidArgumentError('It must be an IANA name, such as Europe/Paris.');
}
