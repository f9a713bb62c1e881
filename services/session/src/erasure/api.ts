import type { SessionServiceService } from '@legato/contracts/session-service';
import type { Runtime } from '@legato/machine';
import { parse, text } from '@legato/platform/failure';
import type { Handlers } from '@legato/platform/grpc/serving';
import { z } from 'zod';
import { visibleTo } from '../api/context.ts';
import type { SessionShape } from '../rules/session.ts';
import { viewOf } from '../view.ts';
import type { Erase } from './retention.ts';

const REQUEST = z.object({ sessionId: text(1, 64) });

export function erasureHandlers(
  runtime: Runtime<SessionShape>,
  erase: Erase,
): Pick<Handlers<SessionServiceService>, 'eraseSession'> {
  return {
    eraseSession: {
      access: ['MERCHANT', 'OPERATOR'],
      scoped: true,
      async handle(request, { principal }) {
        const { state } = visibleTo(principal, await runtime.read(parse(REQUEST, request).sessionId));
        return { session: viewOf(await erase(state, principal.name), { withActionUrl: false }) };
      },
    },
  };
}
