import { createInstant } from '@legato/leg-psp/providers/instant/adapter';
import { type Party, readParty } from '@legato/leg-psp/providers/instant/party';
import { FEDNOW, type Profile, SCT_INST } from '@legato/leg-psp/providers/instant/profiles';
import { type Bank, detailsAt, FEDNOW_BANK, SCT_INST_BANK } from '@legato/sandbox/instant/banks';
import { createBankModel } from '@legato/sandbox/models';
import type { Rig } from './rig.ts';

function instant(profile: Profile, bank: Bank): Rig {
  const details = detailsAt(bank);
  const party = (name: keyof typeof details): Party => readParty(profile, details[name]) as Party;
  // Every simulated order is in euros, whatever the rail.
  const currency = 'EUR';
  return {
    kind: 'psp',
    createModel: () => createBankModel({ ...bank, currency }),
    connect(send, { clock }) {
      let enquiries = 0;
      return createInstant({
        ...profile.defaults,
        profile: { ...profile, currency },
        gateway: (message) => send({ method: 'POST', path: '/messages', params: { ...message } }),
        merchant: party('merchant'),
        testAccounts: { sandbox_ok: party('sandbox_ok'), sandbox_refused: party('sandbox_refused') },
        enquiryMs: 15_000,
        now: () => clock.now(),
        newId: () => `enquiry${++enquiries}`,
      });
    },
    timing: { timeoutMs: profile.defaults.railClockMs + 2000 },
    showsMeddling: false,
    twists: ['pending'],
  };
}

export const rigs: Readonly<Record<string, Rig>> = {
  'sct-inst': instant(SCT_INST, SCT_INST_BANK),
  fednow: instant(FEDNOW, FEDNOW_BANK),
};
