/** Writes docs/api.md from the public .proto files. `npx vitest run test/docs -u` rewrites it. */
import { execFileSync } from 'node:child_process';
import {
  createFileRegistry,
  type DescEnum,
  type DescField,
  type DescMessage,
  type DescService,
  fromBinary,
  ScalarType,
} from '@bufbuild/protobuf';
import { type FileDescriptorProto, FileDescriptorSetSchema } from '@bufbuild/protobuf/wkt';
import { expect, it } from 'vitest';
import { formatted, table } from './markdown.ts';

const PACKAGES = ['session', 'events', 'cards', 'admin', 'reconciliation', 'finance'].map(
  (name) => `legato.${name}.v1`,
);

const image = execFileSync('node_modules/.bin/buf', ['build', '--as-file-descriptor-set', '--output', '-']);
const files = [...createFileRegistry(fromBinary(FileDescriptorSetSchema, image)).files];
const filesOf = (name: string) => files.filter(({ proto }) => proto.package === name);

/** A comment is filed under its element's path: field numbers of descriptor.proto, and indexes. */
function commentsIn(file: FileDescriptorProto) {
  const at = (...path: number[]) => {
    const place = file.sourceCodeInfo?.location.find((location) => location.path.join() === path.join());
    return (place?.leadingComments || place?.trailingComments || '').replace(/^ /gm, '').trim();
  };
  return [
    ...file.messageType.map((message, index) => [message, 4, index, message.field] as const),
    ...file.enumType.map((enumeration, index) => [enumeration, 5, index, enumeration.value] as const),
    ...file.service.map((service, index) => [service, 6, index, service.method] as const),
  ].flatMap(([element, kind, index, members]) => [
    [element, at(kind, index)] as const,
    ...members.map((member, position) => [member, at(kind, index, 2, position)] as const),
  ]);
}

const comments = new Map<object, string>(files.flatMap(({ proto }) => commentsIn(proto)));
const about = ({ proto }: { proto: object }) => comments.get(proto) ?? '';
const briefly = (element: { proto: object }) => about(element).replace(/\s+/g, ' ');

const link = ({ name, typeName, file }: DescMessage | DescEnum) =>
  PACKAGES.includes(file.proto.package) ? `[${name}](#${name.toLowerCase()})` : `\`${typeName}\``;
const scalar = (type: ScalarType) => ScalarType[type].toLowerCase();

function typeOf(field: DescField) {
  const named = field.message ?? field.enum;
  const type = named ? link(named) : scalar(field.scalar!);
  if (field.fieldKind === 'map') return `map of ${scalar(field.mapKey)} to ${type}`;
  if (field.fieldKind === 'list') return `repeated ${type}`;
  if (field.oneof) return `${type}, one of \`${field.oneof.name}\``;
  return field.proto.proto3Optional ? `optional ${type}` : type;
}

function section(element: DescService | DescMessage | DescEnum, headings: string[], rows: string[][]) {
  return [`### ${element.name}`, about(element), rows.length > 0 ? table(headings, rows) : 'No fields.'].join('\n\n');
}

function serviceSection(service: DescService) {
  const rows = service.methods.map((method) => [
    `\`${method.name}\``,
    `${method.proto.clientStreaming ? 'stream of ' : ''}${link(method.input)}`,
    `${method.proto.serverStreaming ? 'stream of ' : ''}${link(method.output)}`,
    briefly(method),
  ]);
  return section(service, ['RPC', 'Request', 'Response', 'Meaning'], rows);
}

function messageSection(message: DescMessage) {
  const rows = message.fields.map((field) => [`\`${field.name}\``, typeOf(field), briefly(field)]);
  return section(message, ['Field', 'Type', 'Meaning'], rows);
}

function enumSection(enumeration: DescEnum) {
  const rows = enumeration.values.map((value) => [`\`${value.name}\``, briefly(value)]);
  return section(enumeration, ['Value', 'Meaning'], rows);
}

function chapter(name: string) {
  const own = filesOf(name);
  return [
    `## ${name}`,
    `From ${own.map(({ proto }) => `[${proto.name.split('/').at(-1)}](../proto/${proto.name})`).join(', ')}.`,
    ...own.flatMap((file) => file.services).map(serviceSection),
    ...own.flatMap((file) => file.messages).map(messageSection),
    ...own.flatMap((file) => file.enums).map(enumSection),
  ].join('\n\n');
}

const contents = PACKAGES.map((name) => [
  `[${name}](#${name.replaceAll('.', '')})`,
  filesOf(name)
    .flatMap((file) => file.services.map((service) => `[${service.name}](#${service.name.toLowerCase()})`))
    .join(', ') || 'None: these are the [events](events.md) on Kafka',
]);

const PAGE = `# API reference

Every public service and message. The session service's address serves them all. Start with
[integrating a checkout](checkout.md), which also has the errors and limits, or the [TypeScript client](client.md).

This page is generated from the .proto files: after changing one, run \`npx vitest run test/docs -u\`.

${table(['Package', 'Services'], contents)}

${PACKAGES.map(chapter).join('\n\n')}
`;

it('docs/api.md shows the .proto files', async () => {
  await expect(await formatted(PAGE)).toMatchFileSnapshot('../../docs/api.md');
});

it('gives no two types one name, since the name is the anchor', () => {
  const names = PACKAGES.flatMap(filesOf).flatMap((file) => [...file.messages, ...file.enums].map(({ name }) => name));
  expect(names.filter((name, index) => names.indexOf(name) !== index)).toEqual([]);
});
