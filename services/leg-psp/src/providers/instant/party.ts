/** Account details, as a person types them. */
import type { BankAccount, Profile } from './profiles.ts';

export interface Party extends BankAccount {
  readonly name: string;
}

/** A string says what is wrong, and never quotes the text. */
export function readParty({ fields, maxNameLength, readAccount }: Profile, text: string): Party | string {
  const parts = text.split(/[;,]/, fields.length - 1);
  const name = plainText(text.slice(parts.join().length + 1));
  if (name === '') return `must have the form "${fields.join('; ')}"`;
  if (Array.from(name).length > maxNameLength) return `must have a name of at most ${maxNameLength} characters`;
  const account = readAccount(parts.map(compact));
  return typeof account === 'string' ? account : { ...account, name };
}

/** Full-width letters and no-break spaces come with pasted text. */
function compact(field: string): string {
  return field
    .normalize('NFKC')
    .replace(/[\s\p{Cf}-]/gu, '')
    .toUpperCase();
}

/** One line, without the characters that XML cannot carry. */
export function plainText(text: string): string {
  return text.replace(/[\s\p{Cc}\p{Cs}\uFFFD-\uFFFF]+/gu, ' ').trim();
}
