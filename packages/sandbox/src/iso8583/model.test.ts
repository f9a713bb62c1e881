import { expect, it } from 'vitest';
import { createIso8583Model } from './model.ts';

const sale = {
  3: '000000',
  4: '000000006000',
  7: '0101000000',
  11: '000001',
  32: '1',
  37: '500100000001',
  48: 'sandbox_ok',
  49: '978',
};
const reversalOf = (mti: string) => ({
  ...sale,
  11: '000002',
  90: `${mti}000001010100000000000000001${'0'.repeat(11)}`,
});

function host() {
  const model = createIso8583Model();
  const send = (method: string, params: Record<string, string>) =>
    model.handle({ method, path: '/', params }, 0).body[39];
  return { model, send };
}

it('remembers a reversal that overtakes its original', () => {
  const { model, send } = host();
  expect([send('0420', reversalOf('0100')), send('0100', sale)]).toEqual(['00', '12']);
  expect(model.entries).toEqual([]);
});

it('reverses a sale once, and leaves it out of the settlement', () => {
  const { model, send } = host();
  expect([send('0200', sale), send('0420', reversalOf('0200')), send('0421', reversalOf('0200'))]).toEqual([
    '00',
    '00',
    '00',
  ]);
  expect(model.books('EUR')).toEqual({ held: 0, captured: 6000, refunded: 6000 });
  expect(model.settle(0)).not.toContain(sale[37]);
});

it('applies a clearing record once, and nothing of a file whose trailer is wrong', () => {
  const { model, send } = host();
  const deliver = (total: number) => {
    const file = `H,1,1,M,T\nD,a,PRESENTMENT,${sale[37]},5000,978\nT,1,${total}\n`;
    return model.handle({ method: 'POST', path: '/clearing-files', params: { file } }, 0).status;
  };
  send('0100', sale);
  expect([deliver(1), model.books('EUR').captured]).toEqual([400, 0]);
  expect([deliver(5000), deliver(5000)]).toEqual([200, 200]);
  expect(model.books('EUR')).toEqual({ held: 0, captured: 5000, refunded: 0 });
});
