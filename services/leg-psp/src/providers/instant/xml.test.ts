import { readTransfer } from '@legato/sandbox/instant/messages';
import { formatDocument, parseDocument } from '@legato/sandbox/instant/xml';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { transferMessage } from './messages.ts';
import { type Party, plainText, readParty } from './party.ts';
import { SCT_INST } from './profiles.ts';
import { readStatus } from './status.ts';
import { MAX_DEPTH, MAX_XML_LENGTH, readXml, writeXml } from './xml.ts';

const SEEDED = { seed: 20_022, numRuns: 500 };
const NAMESPACE = 'urn:iso:std:iso:20022:tech:xsd:pacs.002.001.10';
const document = (inner: string) => `<Document xmlns="${NAMESPACE}">${inner}</Document>`;
const nested = (depth: number) => document(`${'<a>'.repeat(depth)}x${'</a>'.repeat(depth)}`);
const report = (status: string) =>
  document(
    `<FIToFIPmtStsRpt><TxInfAndSts><OrgnlTxId>t1</OrgnlTxId><TxSts>${status}</TxSts></TxInfAndSts></FIToFIPmtStsRpt>`,
  );

describe.for([
  { side: 'the adapter', read: readXml },
  { side: 'the sandbox', read: parseDocument },
])('$side', ({ read }) => {
  it.for([
    ['an internal entity', `<!DOCTYPE Document [<!ENTITY s "ACCP">]>${report('&s;')}`],
    ['entities in entities', `<!DOCTYPE Document [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]>${report('&b;')}`],
    ['an external entity', `<!DOCTYPE Document [<!ENTITY s SYSTEM "absent.txt">]>${report('&s;')}`],
    ['an unused DOCTYPE', `<!DOCTYPE Document>${report('ACCP')}`],
    ['an undeclared entity', report('&s;')],
    ['nesting past the limit', nested(MAX_DEPTH)],
    ['very deep nesting', nested(9000)],
    ['a truncated document', report('ACCP').slice(0, -11)],
    ['two documents', report('ACCP') + report('RJCT')],
    ['a web page', '<html><body>Bad gateway</body></html>'],
    ['nothing', ''],
  ] as const)('refuses %s', ([, text]) => {
    expect(read(text)).toBeUndefined();
  });

  it('reads or refuses a damaged report, and never takes a rejection for an acceptance', () => {
    const piece = fc.oneof(
      fc.string({ unit: 'binary', maxLength: 4 }),
      fc.constantFrom('<', '>', '&', '<a>', '<!--', '<![CDATA[', ''),
    );
    const edits = fc.array(fc.tuple(fc.nat(250), fc.nat(8), piece), { minLength: 1, maxLength: 3 });
    const seen = new Set<string | undefined>();
    for (const changes of fc.sample(edits, { ...SEEDED, numRuns: 2000 })) {
      const text = changes.reduce(
        (all, [at, cut, put]) => all.slice(0, at) + put + all.slice(at + cut),
        report('RJCT'),
      );
      seen.add(readStatus(SCT_INST, read(text), 't1')?.is);
    }
    expect(seen).toContain(undefined);
    expect(seen).toContain('rejected');
    expect(seen).not.toContain('accepted');
  });
});

it('refuses a reply that is too long', () => {
  expect(readXml(document(`<a>${'x'.repeat(MAX_XML_LENGTH)}</a>`))).toBeUndefined();
});

it('reads a report with prefixes, indentation and a byte-order mark', () => {
  const prefixed = report(' ACCP ')
    .replace(/<(\/?)/g, '<$1p:')
    .replace('xmlns', 'xmlns:p')
    .replaceAll('><', '>\n  <');
  expect(readStatus(SCT_INST, readXml(`\uFEFF<?xml version="1.0"?>\n${prefixed}\n`), 't1')).toEqual({ is: 'accepted' });
});

it('keeps any name and order reference as text, within its length', () => {
  const markup = fc.constantFrom('</Nm><Nm>', ']]>', '&amp;', '<!--', '"', '\0', '\uD800', '\uFFFF', '😀');
  const text = fc
    .array(fc.oneof(markup, fc.string({ unit: 'binary' })), { maxLength: 40, size: 'max' })
    .map((all) => all.join(''));
  fc.assert(
    fc.property(text, (remittance) => {
      const name = `A${Array.from(remittance).slice(0, 60).join('')}`;
      const debtor = readParty(SCT_INST, `DE89370400440532013000; ${name}`) as Party;
      const amount = { minorUnits: 1, currency: 'EUR' };
      const transfer = { operationId: 'o', paymentId: 'o', amount, debtor, creditor: debtor, remittance };
      const message = transferMessage(SCT_INST, transfer, 0);

      expect(debtor.name).toBe(plainText(name));
      expect(parseDocument(writeXml(message))).toEqual(message);
      expect(readXml(formatDocument({ ...message }))).toEqual(message);
      expect(readTransfer({ ...message })).toBeDefined();
    }),
    { ...SEEDED, numRuns: 100 },
  );
});
