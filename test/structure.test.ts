/** Imports run one way: the command, then the services, then the packages. Tests and their fixtures are exempt. */
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ISSUERS } from '@legato/gift-card/issuers/index';
import { PROVIDERS } from '@legato/leg-psp/providers/index';
import { expect, it } from 'vitest';

const read = (path: string) => readFileSync(path, 'utf8');

const WORKSPACES = ['packages', 'services']
  .flatMap((parent) => readdirSync(parent).map((name) => `${parent}/${name}`))
  .map((folder) => {
    const { name, dependencies = {} } = JSON.parse(read(`${folder}/package.json`));
    return { folder, name: name as string, declared: Object.keys(dependencies) };
  });

const SOURCES = WORKSPACES.flatMap((workspace) =>
  readdirSync(`${workspace.folder}/src`, { recursive: true, encoding: 'utf8' })
    .filter((name) => /(?<!\.test|\.fixture)\.ts$/.test(name))
    .map((name) => `${workspace.folder}/src/${name}`)
    .map((file) => ({ workspace, file, text: read(file) })),
);

/** The formatter gives every import one of these shapes. */
const STATIC = /^(?:import|export)( type)? (?:[^;'"=]*? from )?['"]([^'"]+)['"];/gm;
const DYNAMIC = /\b(?:import|require)()\('([^']+)'\)/g;

const IMPORTS = SOURCES.flatMap(({ workspace, file, text }) =>
  [...text.matchAll(STATIC), ...text.matchAll(DYNAMIC)].map(([, typeOnly, specifier = '']) => {
    const isRelative = specifier.startsWith('.');
    const path = isRelative ? join(dirname(file), specifier) : specifier;
    const name = isRelative ? undefined : /^(@[^/]+\/)?[^/]+/.exec(specifier)![0];
    const to = WORKSPACES.find((other) => other.name === name || path.startsWith(`${other.folder}/`));
    return { file, from: workspace, to, path, name, typeOnly: Boolean(typeOnly) };
  }),
);

type Import = (typeof IMPORTS)[number];

/** The imports that are `chosen`, of which there must be some, and that are not `allowed`. */
function violations(chosen: (one: Import) => unknown, allowed: (one: Import) => unknown) {
  const imports = IMPORTS.filter(chosen);
  expect(imports).not.toEqual([]);
  return imports.filter((one) => !allowed(one)).map(({ file, path }) => `${file} imports ${path}`);
}

const crosses = ({ from, to }: Import) => to !== undefined && to !== from;

it('lets only the command import a service, and nothing import the command', () => {
  const isDownward = ({ from, to }: Import) =>
    from.name === '@legato/cli' || (to!.folder.startsWith('packages/') && to!.name !== '@legato/cli');
  expect(violations(crosses, isDownward)).toEqual([]);
});

it('reaches another workspace by its name, never by a path', () => {
  expect(
    violations(
      ({ name }) => name === undefined,
      ({ from, to }) => to === from,
    ),
  ).toEqual([]);
});

it("declares every import in its workspace's package.json", () => {
  const isOutside = ({ name }: Import) => name !== undefined && !name.startsWith('node:');
  expect(violations(isOutside, ({ from, name }) => from.declared.includes(name!))).toEqual([]);
});

it('declares nothing that it does not import', () => {
  const unused = WORKSPACES.flatMap(({ folder, declared }) => {
    const files = readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) =>
      /^(?!node_modules).*\.ts$/.test(name),
    );
    const text = files.map((name) => read(`${folder}/${name}`)).join();
    return declared.filter((name) => !text.includes(`'${name}`)).map((name) => `${folder} ${name}`);
  });
  expect(unused).toEqual([]);
});

it('keeps I/O out of the rules', () => {
  const PURE =
    /^@legato\/(money|money\/.+|machine|machine\/step|contracts\/.+)$|\/rules\/|^packages\/operations\/src\/provider\.ts$/;
  const runsInRules = ({ file, typeOnly }: Import) => file.includes('/rules/') && !typeOnly;
  expect(violations(runsInRules, ({ path }) => PURE.test(path))).toEqual([]);
});

it('shares no code between the sandbox and the adapters that it judges', () => {
  const leavesSandbox = (one: Import) => one.from.name === '@legato/sandbox' && crosses(one);
  expect(violations(leavesSandbox, ({ name }) => name === '@legato/money')).toEqual([]);
  const entersSandbox = (one: Import) => one.to?.name === '@legato/sandbox' && crosses(one);
  expect(violations(entersSandbox, ({ from }) => from.name === '@legato/cli')).toEqual([]);
});

it.each(['packages/machine', 'packages/operations', 'services/session'])('names no provider in %s', (folder) => {
  const provider = new RegExp(
    Object.keys({ ...PROVIDERS, ...ISSUERS })
      .map((name) => `\\b${name}`)
      .join('|'),
    'i',
  );
  const sources = SOURCES.filter(({ workspace }) => workspace.folder === folder);
  expect(sources).not.toEqual([]);
  expect(sources.flatMap(({ file, text }) => provider.exec(text)?.map((name) => `${file}: ${name}`) ?? [])).toEqual([]);
});
