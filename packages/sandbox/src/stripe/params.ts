// Readers of Stripe's parameters. Each throws the 400 that Stripe would answer.
import { asInteger, asObject, asText, type Params } from '../wire.ts';
import type { Currency } from './currencies.ts';
import { rejectParam } from './errors.ts';
import type { Collection, Listed, Metadata } from './state.ts';

export const NO_METADATA: Metadata = Object.freeze({});

export function required<T>(value: T | undefined, name: string): T {
  return value ?? rejectParam(name, 'parameter_missing', `The parameter ${name} is required.`);
}

export function rejectUnknown(params: Params, known: ReadonlySet<string>): void {
  for (const name in params) {
    if (!known.has(name) && params[name] !== undefined) {
      rejectParam(name, 'parameter_unknown', `The sandbox does not know the parameter ${name}.`);
    }
  }
}

export function readText(params: Params, name: string, longest: number = 5000): string | undefined {
  if (params[name] === undefined) return undefined;
  const text =
    asText(params[name]) ?? rejectParam(name, 'parameter_invalid_empty', `${name} must be a non-empty string.`);
  const fits = text.length <= longest || Array.from(text).length <= longest;
  return fits ? text : rejectParam(name, undefined, `${name} has at most ${longest} characters.`);
}

export function readFlag(params: Params, name: string): boolean | undefined {
  const flag = typeof params[name] === 'boolean' ? String(params[name]) : readChoice(params, name, ['true', 'false']);
  return flag === undefined ? undefined : flag === 'true';
}

export function readObject(params: Params, name: string, known: readonly string[]): Params | undefined {
  if (params[name] === undefined) return undefined;
  const object = asObject(params[name]) ?? rejectParam(name, undefined, `${name} must be an object.`);
  rejectUnknown(object, new Set(known));
  return object;
}

export function readList(params: Params, name: string, known: readonly string[]): Params[] {
  const list: unknown = params[name];
  if (!Array.isArray(list)) return rejectParam(name, undefined, `${name} must be a list.`);
  return list.map((item: unknown) => required(readObject({ [name]: item }, name, known), name));
}

export function readChoice<Choice extends string>(
  params: Params,
  name: string,
  choices: readonly Choice[],
): Choice | undefined {
  const text = readText(params, name);
  if (text === undefined) return undefined;
  return (
    choices.find((choice) => choice === text) ??
    rejectParam(name, undefined, `${name} must be one of ${choices.join(', ')}.`)
  );
}

export function readInteger(params: Params, name: string): number | undefined {
  if (params[name] === undefined) return undefined;
  return asInteger(params[name]) ?? rejectParam(name, 'parameter_invalid_integer', `${name} must be an integer.`);
}

export function readAmount(params: Params, name: string, { step, wire }: Currency): number | undefined {
  const amount = readInteger(params, name);
  if (amount === undefined || (amount > 0 && amount % step === 0)) return amount;
  return rejectParam(name, 'parameter_invalid_integer', `In ${wire}, ${name} must be a positive multiple of ${step}.`);
}

/** The metadata given, laid over `current`. An empty value removes its key. */
export function readMetadata(params: Params, current: Metadata = NO_METADATA): Metadata {
  if (params.metadata === undefined) return current;
  const given = asObject(params.metadata) ?? rejectParam('metadata', undefined, 'metadata must be an object.');
  const merged: Record<string, string> = {};
  for (const name in current) if (given[name] === undefined) merged[name] = current[name] ?? '';
  let count = Object.keys(merged).length;
  for (const name in given) {
    const value = typeof given[name] === 'number' ? String(given[name]) : given[name];
    if (value === undefined || value === '') continue;
    if (typeof value !== 'string' || name.length > 40 || value.length > 500 || ++count > 50) {
      rejectParam('metadata', undefined, 'metadata takes 50 keys of 40 characters, with strings of 500.');
    }
    merged[name] = value;
  }
  return Object.freeze(merged);
}

/** Whether `field` is to be expanded. Any other is rejected, as a bare id in its place would mislead. */
export function readExpand({ expand }: Params, field: string): boolean {
  if (expand === undefined) return false;
  if (Array.isArray(expand) && expand.every((asked) => asked === field)) return expand.length > 0;
  return rejectParam('expand', undefined, `The sandbox can expand only ${field} here.`);
}

export function find<T extends Listed>({ byId }: Collection<T>, id: string, param: string = 'id'): T {
  return byId.get(id) ?? missing(id, param);
}

/** An id in the path that matches nothing is a 404; in a parameter it is a 400. */
export function missing(id: string, param: string): never {
  return rejectParam(param, 'resource_missing', `Nothing has the id ${id}.`, param === 'id' ? 404 : 400);
}
