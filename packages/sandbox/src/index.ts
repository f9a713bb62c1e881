export type { Entry, Totals } from './books.ts';
export { type ProviderName, SANDBOX_CREDENTIALS } from './providers.ts';
export { type Sandbox, type SandboxOptions, startSandbox } from './server/server.ts';
