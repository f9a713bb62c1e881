import { instantAdapter } from './index.ts';
import { FEDNOW, SCT_INST } from './profiles.ts';

export const adapters = { 'sct-inst': instantAdapter(SCT_INST), fednow: instantAdapter(FEDNOW) };
