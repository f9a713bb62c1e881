// `npm run typecheck` checks these files against the vendors' own packages, so the pages must show them as they are.
import { readdirSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { expect, it } from 'vitest';

const PROVIDERS = readdirSync('examples/browser')
  .filter((name) => name.endsWith('.ts'))
  .map((name) => basename(name, '.ts'));

it.each(PROVIDERS)('the page about %s shows its browser example whole', (name) => {
  const blocks = readFileSync(`docs/providers/${name}.md`, 'utf8').match(/(?<=^```ts\n)[^]*?(?=^```$)/gm) ?? [];
  expect(blocks).toContain(readFileSync(`examples/browser/${name}.ts`, 'utf8'));
});
