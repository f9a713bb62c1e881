/** Writes docs/commands.md from the `legato` program. `npx vitest run test/docs -u` rewrites it. */
import { type Argument, Command, type Option } from 'commander';
import { expect, it, vi } from 'vitest';
import { formatted, table } from './markdown.ts';

/** The entry point runs the program as it is imported, so the program is caught just before it reads its arguments. */
async function loadProgram() {
  const parse = vi.spyOn(Command.prototype, 'parseAsync').mockReturnThis();
  await import('@legato/cli/main');
  const [program] = parse.mock.contexts;
  parse.mockRestore();
  if (!(program instanceof Command)) throw new Error('The entry point ran no program');
  return program;
}

const program = await loadProgram();
const help = program.createHelp();

const leavesOf = (command: Command): Command[] =>
  command.commands.length > 0 ? command.commands.flatMap(leavesOf) : [command];
const nameOf = (command: Command): string =>
  command.parent ? `${nameOf(command.parent)} ${command.name()}` : command.name();

/** Markdown would take `<name>` for a tag, and `*` for emphasis. */
const escaped = (text: string) => text.replace(/[<*]/g, '\\$&');

const argumentRow = (argument: Argument) => [`\`${argument.name()}\``, escaped(help.argumentDescription(argument))];
const optionRow = (option: Option) => [
  `\`${option.flags}\`${option.mandatory ? ' (required)' : ''}`,
  escaped(help.optionDescription(option)),
];

const COMMANDS = leavesOf(program);
const isSame = (one: Option, other: Option) => one.flags === other.flags && one.description === other.description;
/** An option that more than ten commands take is described once. */
const isShared = (option: Option) =>
  COMMANDS.filter(({ options }) => options.some((other) => isSame(option, other))).length > 10;
const SHARED = COMMANDS.flatMap(({ options }) => options.filter(isShared)).filter(
  (option, index, all) => all.findIndex((other) => isSame(option, other)) === index,
);

function section(command: Command) {
  const shared = command.options.filter(isShared).map(({ long }) => `[${long}]`);
  const own = command.options.filter((option) => !isShared(option));
  const usage = help
    .commandUsage(command)
    .replace('[options]', [...shared, ...(own.length > 0 ? ['[options]'] : [])].join(' '));
  const rows = [
    ...command.registeredArguments.map(argumentRow).filter(([, meaning]) => meaning),
    ...own.map(optionRow),
  ];
  return [
    `## ${nameOf(command)}`,
    escaped(command.description()),
    `\`${usage}\``,
    rows.length > 0 ? table(['Argument or option', 'Meaning'], rows) : '',
  ].join('\n\n');
}

const PAGE = `# Commands

<!-- Generated from the legato program by: npx vitest run test/docs -u -->

Every command of \`legato\`, as its \`--help\` describes it. Start with [the command line](cli.md) for examples. Many
commands share these options:

${table(['Option', 'Meaning'], SHARED.map(optionRow))}

${COMMANDS.map(section).join('\n\n')}
`;

it('docs/commands.md shows every command and option', async () => {
  await expect(await formatted(PAGE)).toMatchFileSnapshot('../../docs/commands.md');
});
