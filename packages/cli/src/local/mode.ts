import type { Environment } from '@legato/platform/config';
import type { ServiceName } from '../services.ts';
import type { Ports } from './ports.ts';

export interface ModeOptions {
  readonly dir: string;
  readonly ports: Ports;
  readonly envOf: (name: ServiceName, replica: number) => Environment;
  /** Registers something to stop. The last registered is stopped first. */
  readonly defer: (stop: () => unknown) => void;
  /** Called when a process has been replaced. */
  readonly onChange: () => void;
  readonly onProgress: (message: string) => void;
}

/** One of the two ways to run a local stack, with its databases open and its services not yet started. */
export interface Mode {
  readonly kafka: string | null;
  readonly databaseOf: (name: ServiceName) => Environment;
  readonly startServices: () => Promise<void>;
  readonly pids: () => Record<string, number>;
}
