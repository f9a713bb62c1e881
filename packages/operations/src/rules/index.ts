/** The pure rules that both leg services share. Nothing in this folder does I/O. */
export { movedByOthers } from './card-balance.ts';
export { collect } from './collecting.ts';
export type { Draft, Moves } from './draft.ts';
export { refundStatus, unwinding } from './giving-back.ts';
export { legPhrases } from './journal.ts';
export * from './leg.ts';
export * from './machine.ts';
export * from './phase.ts';
export * from './policy.ts';
export { describeNextStep } from './schedule.ts';
export * from './snapshot.ts';
