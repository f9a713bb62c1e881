/** Writes the settings tables of docs/configuration.md from the schemas. `npx vitest run test/docs -u` rewrites them. */
import { readFileSync } from 'node:fs';
import { loadService, SERVICE_NAMES } from '@legato/cli/services';
import { ISSUERS } from '@legato/gift-card/issuers/index';
import { PROVIDERS } from '@legato/leg-psp/providers/index';
import { COMMON_SETTINGS } from '@legato/platform/config';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { DEFAULT_TIMING } from '../../packages/operations/src/rules/policy.ts';
import { SETTINGS as CONSOLE_SETTINGS } from '../../services/console/src/settings.ts';
import { formatted, table } from './markdown.ts';

const PAGE = readFileSync('docs/configuration.md', 'utf8');
const GENERATED = /(?<=<!-- Generated .*-->\n)[^]*(?=<!-- End )/;

function defaultOf(schema: z.core.$ZodType) {
  const { success, data } = z.safeParse(schema, undefined);
  if (!success) return 'required';
  const text = [data ?? []]
    .flat()
    .map((value) => (typeof value === 'string' ? value : JSON.stringify(value)))
    .join();
  return text && `\`${text}\``;
}

function section(title: string, settings: [string, z.core.$ZodType][]) {
  const rows = settings.map(([name, schema]) => {
    const meaning = z.globalRegistry.get(schema)?.description;
    if (!meaning) throw new Error(`${name} of ${title} needs a .describe()`);
    return [`\`${name}\``, defaultOf(schema), meaning];
  });
  return `### ${title}\n\n${table(['Variable', 'Default', 'Meaning'], rows)}`;
}

it("docs/configuration.md shows each service's own settings", async () => {
  const services = await Promise.all(SERVICE_NAMES.map(loadService));
  const own = (settings: z.ZodRawShape) => Object.entries(settings).filter(([name]) => !(name in COMMON_SETTINGS));
  const ofConsole = Object.entries(CONSOLE_SETTINGS).map(([name, schema]): [string, z.ZodType] => [
    name,
    schema.describe(schema.description ?? 'See [the console](console.md).'),
  ]);
  const tables = [
    section('Every service but the console', Object.entries(COMMON_SETTINGS)),
    ...services.map(({ name, settings }) => section(name, own(settings))),
    section('console', ofConsole),
  ];
  const page = PAGE.replace(GENERATED, () => `\n${tables.join('\n\n')}\n\n`);
  await expect(await formatted(page)).toMatchFileSnapshot('../../docs/configuration.md');
});

it('names every provider and every timing', () => {
  const names = [PROVIDERS, ISSUERS, DEFAULT_TIMING].flatMap((registry) => Object.keys(registry));
  expect(names.filter((name) => !PAGE.includes(`\`${name}\``))).toEqual([]);
});
