import { type Logger, pino } from 'pino';

export type Log = Logger;

/** JSON lines, to a file or to standard output. */
export function createLog(service: string, level: string, file?: string): Log {
  return pino(
    {
      level,
      base: { service: `legato-${service}` },
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
      serializers: { error: describe },
    },
    pino.destination({ dest: file ?? 1, mkdir: true, mode: 0o600, sync: false, minLength: 4096, periodicFlush: 500 }),
  );
}

/** Only the stack: an error's other fields may hold the values that caused it. */
function describe(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const stack = error.stack ?? error.message;
  return error.cause === undefined ? stack : `${stack}\nCaused by: ${describe(error.cause)}`;
}
