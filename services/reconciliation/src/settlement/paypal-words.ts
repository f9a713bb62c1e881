/** The words of PayPal's activity download, in English, German, French, Spanish, Italian and Dutch. */
import type { LineKind } from './line.ts';

// prettier-ignore
export const COLUMNS = {
  date: ['Date', 'Datum', 'Fecha', 'Data'],
  time: ['Time', 'Uhrzeit', 'Heure', 'Hora', 'Orario', 'Ora', 'Tijd'],
  zone: ['TimeZone', 'Zeitzone', 'Fuseau horaire', 'Zona horaria', 'Fuso orario', 'Tijdzone'],
  // The monthly statement calls it a description.
  type: ['Type', 'Typ', 'Tipo', 'Description', 'Beschreibung', 'Descripción', 'Descrizione', 'Omschrijving'],
  status: ['Status', 'État', 'Estado', 'Stato'],
  currency: ['Currency', 'Währung', 'Devise', 'Divisa', 'Valuta'],
  gross: ['Gross', 'Brutto', 'Avant commission', 'Brut', 'Bruto', 'Lordo'],
  fee: ['Fee', 'Gebühr', 'Entgelt', 'Commission', 'Frais', 'Comisión', 'Tarifa', 'Tariffa', 'Kosten'],
  net: ['Net', 'Netto', 'Neto'],
  id: ['Transaction ID', 'Transaktionscode', 'Numéro de transaction', 'Id. de transacción', 'Codice transazione', 'Transactiereferentie'],
  original: ['Reference Txn ID', 'Zugehöriger Transaktionscode', 'Numéro de la transaction de référence', 'Id. de referencia de trans.', 'Codice transazione di riferimento'],
  impact: ['Balance Impact', 'Auswirkung auf Guthaben', 'Impact sur le solde', 'Repercusiones en el saldo', 'Impatto sul saldo', 'Effect op saldo'],
} as const;

export const MEMO: RegExp = /^(?:m[eé]mo|nota|promemoria)/i;
export const PENDING: RegExp = /^(?:pending|ausstehend|offen|en attente|pendiente|in sospeso|in behandeling)/i;
export const FAILED: RegExp =
  /^(?:denied|failed|cancel|abgelehnt|storniert|refusé|annul|denegad|rechazad|negat|rifiutat|geweigerd|geannuleerd)/i;

/** What a type means for money that comes in, and for money that goes out. `none` moves no money. */
type Meaning = readonly [words: RegExp, credit: LineKind | 'none', debit: LineKind | 'none'];

/** The first that fits, since "Payment Refund" and "Payment Hold" are no payments. */
// prettier-ignore
export const MEANINGS: readonly Meaning[] = [
  [/conversi|umrechnung|omrekening/i, 'adjustment', 'adjustment'],
  [/hold|release|reserv|einbehalt|freigabe|suspen|retenue|blocage|retenci|liberaci|blocco|vastgehouden|vrijgave/i, 'other', 'other'],
  [/(?:^|[ '’])(?:authori[sz]ation|autorisierung|autorisation|autorización|autorizzazione|autorisatie)|^(?:order|bestellung|commande|pedido|ordine)$/i, 'none', 'none'],
  [/\bfee\b|gebühr|entgelt|frais|commission|comisión|tarif|kosten/i, 'fee', 'fee'],
  [/chargeback|^rückbuchung$|rétrofacturation|contracargo|devolución de cargo|^terugboeking$/i, 'dispute_reversal', 'dispute'],
  [/refund|rückzahlung|remboursement|reembolso|rimborso|terugbetaling/i, 'refund_reversal', 'refund'],
  [/payment reversal|zahlungsrückbuchung|annulation d[eu] paiement|cancelación de pago|storno (?:di |del )?pagamento/i, 'other', 'capture_reversal'],
  [/deposit|depósito|gutschrift|approvisionnement|dépôt|versamento|storting/i, 'adjustment', 'adjustment'],
  [/withdraw|abbuchung|virement|retrait|retirada|prelievo|trasferimento|bonifico|opname/i, 'adjustment', 'payout'],
  // A payment that goes out is something that the merchant bought.
  [/payment|checkout|zahlung|paiement|pago|pagamento|betaling/i, 'capture', 'other'],
];
