import { FEDNOW_BANK, SCT_INST_BANK } from './banks.ts';
import { bankFace } from './face.ts';

export const faces = { 'sct-inst': bankFace('sct-inst', SCT_INST_BANK), fednow: bankFace('fednow', FEDNOW_BANK) };
