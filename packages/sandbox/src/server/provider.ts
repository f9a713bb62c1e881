import type { Face } from '../face.ts';
import type { Outcome, ProviderModel, Twist } from '../model.ts';
import type { WireReply, WireRequest } from '../wire.ts';
import { apply, type Command } from './commands.ts';
import { createFaults, type Faults } from './faults.ts';
import type { Journal } from './journal.ts';
import { createWebhooks, type Webhooks } from './webhooks.ts';

/** Models are deterministic, so their inputs are all that a restart needs. */
export type Input = { readonly provider: string; readonly at: number } & (
  | { readonly request: WireRequest; readonly twist: Twist | undefined }
  | { readonly command: Command }
  | { readonly settlement: { readonly omit: readonly string[] } }
);

/** A model at work: given the time, journaled, and heard by its webhook endpoint. */
export interface Provider {
  readonly name: string;
  readonly face: Face;
  /** For reading. Changes go through `call`, `perform` and `settle`. */
  readonly model: ProviderModel;
  readonly faults: Faults;
  readonly webhooks: Webhooks | undefined;
  readonly keysInProgress: Set<string>;
  call(request: WireRequest, twist: Twist | undefined): WireReply;
  perform(command: Command): Outcome;
  settle(omit: readonly string[]): string;
  replay(input: Input): void;
  tick(): void;
}

export type Providers = ReadonlyMap<string, Provider>;

export function startProvider(name: string, face: Face, sandboxUrl: string, journal: Journal<Input>): Provider {
  const model = face.createModel({ idPrefix: journal.id, challengeUrl: `${sandboxUrl}/challenge/${name}` });
  const faults = createFaults();
  const webhooks = face.signWebhook && createWebhooks(face.signWebhook, face, faults);
  let latest = 0;

  /** Never backwards: reads are not journaled, so a replay must find lapsed whatever a read did. */
  function now(): number {
    latest = Math.max(latest, Date.now());
    return latest;
  }

  function notify(): void {
    for (const event of model.takeEvents?.() ?? []) webhooks?.send(event);
  }

  return {
    name,
    face,
    model,
    faults,
    webhooks,
    keysInProgress: new Set(),
    call(request, twist) {
      const at = now();
      const reply = model.handle(request, at, twist);
      const operation = model.operationOf(request);
      if (operation && operation !== 'look_up') journal.append({ provider: name, at, request, twist });
      notify();
      return reply;
    },
    perform(command) {
      const at = now();
      const outcome = apply(model, command, at);
      if (outcome.ok) journal.append({ provider: name, at, command });
      notify();
      return outcome;
    },
    settle(omit) {
      const at = now();
      const file = model.settle(at, omit);
      journal.append({ provider: name, at, settlement: { omit } });
      notify();
      return file;
    },
    replay(input) {
      latest = input.at;
      if ('command' in input) apply(model, input.command, input.at);
      else if ('settlement' in input) model.settle(input.at, input.settlement.omit);
      else model.handle(input.request, input.at, input.twist);
      model.takeEvents?.();
    },
    tick() {
      if (model.kind === 'psp') model.advance(now());
      notify();
    },
  };
}
