// The acquirer's side of the clearing file.
import { ok, type WireReply } from '../wire.ts';
import { currencyOf, freeHold, move, type State } from './state.ts';

const DETAIL = /^D,[\w-]{1,64},(PRESENTMENT|REFUND),\w{12},[1-9]\d{0,11},\d{3}$/;

/** The detail records, unless the file is not whole. */
export function readFile(file: string): string[][] | undefined {
  const [header = '', ...lines] = file.trimEnd().split('\n');
  const trailer = lines.pop();
  if (!header.startsWith('H,1,') || !lines.every((line) => DETAIL.test(line))) return undefined;
  const records = lines.map((line) => line.split(',').slice(1));
  const total = records.reduce((sum, cells) => sum + BigInt(cells[3] ?? 0), 0n);
  return trailer === `T,${records.length},${total}` ? records : undefined;
}

export function clear(state: State, file: string, at: number, refuse: boolean): WireReply {
  const records = readFile(file)?.map((cells) => {
    const [id = ''] = cells;
    const code = state.results.get(id) ?? (refuse ? 'REFUSED' : apply(state, cells, at));
    state.results.set(id, code);
    return code === 'ACCEPTED' ? { id, status: code } : { id, status: 'REJECTED', code };
  });
  return records ? ok({ records }) : { status: 400, body: { error: 'The file does not follow the layout' } };
}

function apply(state: State, [key = '', type, reference = '', digits, currency]: string[], at: number): string {
  const payment = state.payments.get(reference);
  const amount = Number(digits);
  if (!payment || payment.currency !== currencyOf(currency)) return 'NO_ORIGINAL';
  if (type === 'REFUND') {
    if (amount > payment.taken - payment.refunded) return 'EXCEEDS_REFUNDABLE';
    move(state, payment, 'refund', amount, { at, key, reference: key });
  } else {
    if (amount > payment.held) return payment.held === 0 ? 'NO_HOLD' : 'EXCEEDS_HOLD';
    move(state, payment, 'capture', amount, { at, key });
    freeHold(state, payment, { at, key });
  }
  return 'ACCEPTED';
}
