/** The journal stores a code and its values. The words are made when it is read, so they can be improved. */

export interface Prose {
  readonly kind: 'request' | 'transition' | 'call' | 'report' | 'rejected';
  readonly text: string;
}

type Value = string | number | boolean | null;

/** A line of the journal. Prose is for a machine that writes little, and for lines stored in format 1. */
export type Note = Prose | readonly [code: string, ...values: Value[]];

/** For each code: the kind of line, and its words. */
export type Phrases = Readonly<Record<string, readonly [Prose['kind'], (...values: never[]) => string]>>;

export type NoteIn<Table extends Phrases> = {
  [Code in keyof Table & string]: readonly [Code, ...Parameters<Table[Code][1]>];
}[keyof Table & string];

export function kindOf(note: Note, phrases: Phrases): Prose['kind'] {
  return 'text' in note ? note.kind : (phrases[note[0]]?.[0] ?? 'report');
}

/** A code from a newer version is shown as it is. */
export function toProse(note: Note, phrases: Phrases = {}): Prose {
  if ('text' in note) return note;
  const [code, ...values] = note;
  return { kind: kindOf(note, phrases), text: phrases[code]?.[1](...(values as never[])) ?? note.join(' ') };
}
