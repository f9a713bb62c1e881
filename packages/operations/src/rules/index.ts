/** The pure rules that both leg services share. Nothing in this folder does I/O. */
export { collect } from './collecting.ts';
export type { Draft, Moves } from './draft.ts';
export * from './ledger.ts';
export type * from './leg.ts';
export * from './machine.ts';
export * from './policy.ts';
export * from './snapshot.ts';
export { describeNextStep } from './schedule.ts';
