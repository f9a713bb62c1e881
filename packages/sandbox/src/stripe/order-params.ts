// Parameters that describe the order. They move no money, but Stripe refuses a payment that gets them wrong.
import { sum } from '@legato/money';
import type { Params } from '../wire.ts';
import { rejectParam } from './errors.ts';
import { readFlag, readInteger, readList, readObject, readText, required } from './params.ts';

const MAX_LINES = 200;
const ADDRESS = ['line1', 'line2', 'city', 'state', 'postal_code', 'country'];
const LINE = ['product_name', 'product_code', 'quantity', 'unit_cost', 'unit_of_measure', 'discount_amount', 'tax'];
const AMOUNT_DETAILS = ['line_items', 'discount_amount', 'tax', 'shipping', 'enforce_arithmetic_validation'];

export function checkDescriptors(params: Params, takesCards: boolean): void {
  if (takesCards && params.statement_descriptor !== undefined) {
    rejectParam('statement_descriptor', undefined, 'An intent that takes cards has only statement_descriptor_suffix.');
  }
  checkDescriptor(params, 'statement_descriptor', 5);
  checkDescriptor(params, 'statement_descriptor_suffix', 1);
}

function checkDescriptor(params: Params, name: string, shortest: number): void {
  const text = readText(params, name, 22);
  if (text === undefined) return;
  if (text.length < shortest || !/[a-z]/i.test(text) || /[^ -~]|[<>\\'"*]/.test(text)) {
    rejectParam(
      name,
      undefined,
      `${name} takes ${shortest} to 22 Latin characters, with a letter and no < > \\ ' " *.`,
    );
  }
}

export function checkShipping(params: Params): void {
  const shipping = readObject(params, 'shipping', ['name', 'address', 'phone', 'carrier', 'tracking_number']);
  if (!shipping) return;
  required(readText(shipping, 'name'), 'shipping[name]');
  const address = required(readObject(shipping, 'address', ADDRESS), 'shipping[address]');
  for (const name of ADDRESS) readText(address, name);
}

/** What the lines add up to, if there are any and the sum is enforced. `current` stays unless it is replaced or unset. */
export function readLinesTotal(params: Params, current?: number): number | undefined {
  const details = readObject(params, 'amount_details', AMOUNT_DETAILS);
  if (details?.line_items === undefined) return current;
  if (details.line_items === '') return undefined;
  const lines = readList(details, 'line_items', LINE);
  if (lines.length > MAX_LINES) rejectParam('amount_details[line_items]', undefined, `At most ${MAX_LINES} lines.`);
  for (const name of ['discount_amount', 'tax']) {
    if (details[name] !== undefined && lines.some((line) => line[name] !== undefined)) {
      rejectParam(`amount_details[${name}]`, undefined, `${name} is given for the lines or for the whole, not both.`);
    }
  }
  const shipping = readObject(details, 'shipping', ['amount', 'from_postal_code', 'to_postal_code']) ?? {};
  const total = sum(lines, lineTotal) + taxLessDiscount(details) + (atLeast(shipping, 'amount', 0) ?? 0);
  return readFlag(details, 'enforce_arithmetic_validation') === false ? undefined : total;
}

export function checkLinesTotal(total: number | undefined, amount: number): void {
  if (total === undefined || total === amount) return;
  rejectParam('amount_details', undefined, `The line items add up to ${total}, but the amount is ${amount}.`);
}

function lineTotal(line: Params): number {
  required(readText(line, 'product_name', 1024), 'product_name');
  readText(line, 'product_code', 12);
  const quantity = required(atLeast(line, 'quantity', 1), 'quantity');
  return quantity * required(atLeast(line, 'unit_cost', 0), 'unit_cost') + taxLessDiscount(line);
}

function taxLessDiscount(params: Params): number {
  const tax = readObject(params, 'tax', ['total_tax_amount']);
  const added = tax ? required(atLeast(tax, 'total_tax_amount', 0), 'total_tax_amount') : 0;
  return added - (atLeast(params, 'discount_amount', 1) ?? 0);
}

function atLeast(params: Params, name: string, least: number): number | undefined {
  const value = readInteger(params, name);
  if (value === undefined || value >= least) return value;
  return rejectParam(name, 'parameter_invalid_integer', `${name} must be at least ${least}.`);
}
