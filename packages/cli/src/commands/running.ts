/** The commands that run Legato. Each loads its code only when it is called, so the client commands start quickly. */
import { setFlagsFromString } from 'node:v8';
import { Session } from '@legato/client';
import { Argument, type Command } from 'commander';
import { DEFAULT_DIR } from '../endpoints.ts';
import { type ExampleResult, runExamples } from '../examples.ts';
import type { Stack } from '../local/stack.ts';
import { describeSession, LEGATO, print, type Printing, say, table } from '../output.ts';
import { loadService, SERVICE_NAMES, type ServiceName } from '../services.ts';
import { withJson } from './connection.ts';

interface UpOptions extends Printing {
  readonly dir: string;
  readonly mesh?: boolean;
  readonly randomPorts?: boolean;
  readonly examples: boolean;
  readonly accounts?: string;
  readonly replaceExpiredCards?: boolean;
}

const MESH = 'one process a service, on PostgreSQL and Apache Kafka (needs PostgreSQL, Java 17 and Maven)';

export function addRunningCommands(program: Command): void {
  const serviceName = (...more: string[]): Argument =>
    new Argument('<name>', 'the service').choices([...SERVICE_NAMES, ...more]);

  withJson(
    program
      .command('up')
      .description('Run a local stack with the sandbox and an example shop, until you interrupt it.'),
  )
    .option('--mesh', MESH)
    .option('--dir <dir>', 'where it keeps its data', DEFAULT_DIR)
    .option('--accounts <file>', "providers' test accounts, to serve beside the sandbox's; live ones are refused")
    .option('--replace-expired-cards', 'put money that an expired gift card refuses on a new card')
    .option('--random-ports', 'choose free ports')
    .option('--no-examples', 'take no example payments at the first start')
    .action(up);

  withJson(
    program
      .command('demo')
      .description("Take the example payments on a throw-away stack, and check the sandbox's books."),
  )
    .option('--mesh', MESH)
    .action(demo);

  withJson(
    program.command('serve').description('Run one replica of a service, configured by the environment. It logs JSON.'),
  )
    .addArgument(serviceName('console'))
    .action(async (name: ServiceName | 'console') => {
      // On a large machine V8 lets a heap grow to four times what is live before it collects.
      setFlagsFromString('--heap-growing-percent=50');
      const interrupted = interruption();
      const start =
        name === 'console' ? (await import('@legato/console')).startConsole : (await loadService(name)).start;
      const running = await start(process.env);
      await interrupted;
      await running.stop();
      process.exit();
    });

  withJson(program.command('migrate').description("Bring a service's database, at DATABASE_URL, up to date."))
    .addArgument(serviceName())
    .action(async (name: ServiceName, options: Printing) => {
      const { withDatabase } = await import('../databases.ts');
      const applied = await withDatabase(name, process.env, (database) => database.migrate());
      print(options, { applied }, () => (applied.length > 0 ? `Applied ${applied.join(', ')}.` : 'It is up to date.'));
    });
}

/** The handlers stay, so a second signal, as npm passes on after Ctrl-C, cannot cut the shutdown short. */
function interruption(): Promise<void> {
  return new Promise((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve());
  });
}

async function up(options: UpOptions): Promise<void> {
  if (process.env.LEGATO_ACCOUNTS || process.env.LEGATO_ACCOUNTS_FILE) {
    throw new Error(
      'A local stack ignores LEGATO_ACCOUNTS. Unset it, and give test accounts with --accounts, or use "legato serve".',
    );
  }
  const interrupted = interruption();
  say('Starting Legato…');
  const { startStack } = await import('../local/stack.ts');
  const stack = await startStack({ ...options, accountsFile: options.accounts, shop: true, onProgress: say });
  // A file may have replaced the examples' accounts, and one example leaves an expired card's money owed.
  const examples = options.examples && options.accounts === undefined && !options.replaceExpiredCards;
  try {
    if (stack.isNew && examples) await showExamples(stack, options);
    const { shop, grpc, sandbox, kafka, webhooks, console: web } = stack.endpoints;
    print(options, { shop, grpc, sandbox, console: web, kafka, webhooks }, () =>
      welcome(stack, { ...options, examples }),
    );
    await interrupted;
  } finally {
    await stack.stop();
  }
  process.exit();
}

function welcome({ endpoints, testAccounts }: Stack, { dir, examples }: UpOptions): string {
  const { shop, grpc, sandbox, kafka, webhooks, console: web } = endpoints;
  const where = dir === DEFAULT_DIR ? '' : ` --dir ${dir}`;
  const addresses = [
    ['Shop', `${shop} (open it, and pay with a gift card and a card)`],
    ['Console', `${web} (sign in with the operatorKey in ${dir}/endpoints.json)`],
    ['gRPC', grpc],
    ['Sandbox', sandbox],
    ...(kafka ? [['Kafka', kafka]] : []),
    ...testAccounts.flatMap((name) => (webhooks[name] ? [['Webhooks', webhooks[name]]] : [])),
    ['Keys', `${dir}/endpoints.json`],
    ['Logs', `${dir}/logs`],
  ];
  const next = [
    ...(examples ? ['explain example-4'] : []),
    'pay 100.00 EUR --new-gift-card 40.00 --card pm_card_visa',
    'events',
    `verify ${testAccounts[0] ?? 'stripe'}`,
  ];
  return [
    'Legato is serving. Ctrl-C stops it.',
    table(addresses, '  '),
    '\nTry next, in another terminal:',
    ...next.map((command) => `  ${LEGATO} ${command}${where}`),
  ].join('\n');
}

async function demo(options: Printing & { mesh?: boolean }): Promise<void> {
  const interrupted = interruption().then(() => Promise.reject(new Error('Interrupted.')));
  interrupted.catch(() => undefined);
  say('Starting a throw-away stack…');
  const stack = await (await import('../local/stack.ts')).startStack({ mesh: options.mesh, onProgress: say });
  const results = await Promise.race([showExamples(stack, options), interrupted]).finally(stack.stop);
  const ok = results.every((result) => result.ok);
  const payments = results.map((result) => ({ ...result, session: Session.toJSON(result.session) }));
  print(options, { ok, payments }, () => `The sandbox's books are ${ok ? 'right to the cent' : 'WRONG'}.`);
  if (!ok) process.exitCode = 1;
}

async function showExamples({ endpoints }: Stack, { json }: Printing): Promise<ExampleResult[]> {
  const results: ExampleResult[] = [];
  for await (const result of runExamples(endpoints)) {
    results.push(result);
    const { title, session, ok, expected, found } = result;
    if (!json) console.log(`${title}\n${describeSession(session)}\n`);
    if (!ok) say(`Expected ${JSON.stringify(expected)}, but the books say ${JSON.stringify(found)}.\n`);
  }
  return results;
}
