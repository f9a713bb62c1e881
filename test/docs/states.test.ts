/** Draws docs/states.md from the tables that the machines obey. `npx vitest run test/docs -u` rewrites it. */
import { GIFT_CARD_LIFE } from '@legato/gift-card/life';
import { PSP_LIFE } from '@legato/leg-psp/life';
import { PHASES } from '@legato/operations/rules';
import { SESSION_MOVES } from '@legato/session/rules/status';
import { expect, it } from 'vitest';
import { formatted, table } from './markdown.ts';

type Moves = Readonly<Record<string, Readonly<Record<string, string | undefined>> | undefined>>;

function diagram(first: string, moves: Moves): string {
  const arrows = Object.entries(moves).flatMap(([from, targets = {}]) =>
    Object.entries(targets).map(([to, when]) => ({ from, to, when })),
  );
  const last = [...new Set(arrows.map(({ to }) => to))].filter((state) => !arrows.some(({ from }) => from === state));
  return [
    '```mermaid',
    'stateDiagram-v2',
    `  [*] --> ${first}`,
    ...arrows.map(({ from, to, when }) => `  ${from} --> ${to}: ${when}`),
    ...last.map((state) => `  ${state} --> [*]`),
    '```',
  ].join('\n');
}

const PAGE = `# States

Every move that a session or a leg can make. This page is generated from the tables in the code: after changing one, run
\`npx vitest run test/docs -u\`. The tests fail while the page is stale.

## Session

From [status.ts](../services/session/src/rules/status.ts). [Integrating a checkout](checkout.md) says what to do in each
state.

${diagram('CREATED', SESSION_MOVES)}

## Gift-card leg

From [life.ts](../services/gift-card/src/life.ts). The card is debited directly, with no hold, and credited to undo that.

${diagram('PENDING', GIFT_CARD_LIFE.moves)}

## PSP leg

From [life.ts](../services/leg-psp/src/life.ts). A leg that waits for 3-D Secure is \`PENDING\`, and one whose capture is
under way is \`HELD\`.

${diagram('PENDING', PSP_LIFE.moves)}

## Operation

From [phase.ts](../packages/operations/src/rules/phase.ts). An operation is one thing asked of a provider. The API shows
its phase as one of fewer statuses.

${table(
  ['Phase', 'Means', 'Shown as', 'May become'],
  Object.entries(PHASES).map(([name, { means, shownAs, to }]) => [name, means, shownAs, to.join(', ')]),
)}

## What moves no state

An [unknown outcome](guarantees.md#unknown-outcomes) leaves its leg where it is. [Late money](guarantees.md#late-money)
is given back without reviving a leg or a session that has ended, so read \`owed_to_buyer\`, \`in_doubt\` and
\`still_held\` in every state.
`;

it("docs/states.md shows the code's own tables", async () => {
  await expect(await formatted(PAGE)).toMatchFileSnapshot('../../docs/states.md');
});
