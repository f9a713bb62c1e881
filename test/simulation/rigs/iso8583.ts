import { createDualMessage, createSingleMessage, type Host } from '@legato/leg-psp/providers/iso8583/adapter';
import { clearingFile, clearingOutcomes } from '@legato/leg-psp/providers/iso8583/clearing';
import type { Fields } from '@legato/leg-psp/providers/iso8583/codec';
import type { Outcome, Serials } from '@legato/operations/provider';
import { createIso8583Model } from '@legato/sandbox/models';
import type { Rig, Send } from './rig.ts';

const ACCEPTOR = { acquirerId: '999999', merchantId: 'SIMULATION', terminalId: 'LEGATO01' };

function hostOf(send: Send, serials: Serials): Host {
  return {
    ...ACCEPTOR,
    tokenField: 48,
    operationField: 63,
    serials,
    async exchange({ mti, fields }) {
      const answer = await send({ method: mti, path: '/', params: fields });
      if (answer.kind !== 'reply') return answer;
      return { kind: 'reply', message: { mti, fields: { ...fields, 39: '96', ...(answer.body as Fields) } } };
    },
  };
}

const common: Omit<Rig, 'connect'> = {
  kind: 'psp',
  createModel: ({ holdLifeMs }) => createIso8583Model({ holdLifeMs }),
  showsMeddling: false,
};

export const rigs: Readonly<Record<string, Rig>> = {
  iso8583: {
    ...common,
    connect: (send, { serials }) =>
      createDualMessage(hostOf(send, serials), async (record) => {
        const params = { file: clearingFile(ACCEPTOR, [record]) };
        const answer = await send({ method: 'POST', path: '/clearing-files', params });
        return clearingOutcomes(answer, [record])[0] as Outcome;
      }),
  },
  'iso8583-single': { ...common, connect: (send, { serials }) => createSingleMessage(hostOf(send, serials)) },
};
