import { afterAll, beforeAll, describe } from 'vitest';
import { missingForMesh } from '@legato/cli/local/programs';
import { CHROMIUM } from '../console-browser.ts';
import { commandTests } from './commands.ts';
import { consoleTests } from './console.ts';
import { idempotencyTests } from './idempotency.ts';
import { outsideClientTests } from './outside-clients.ts';
import { ownCardTests } from './own-cards.ts';
import { railTests } from './rails.ts';
import { type Rig, startRig } from './rig.ts';
import { secretTests } from './secrets.ts';
import { shutdownTests } from './shutdown.ts';
import { tracingTests } from './tracing.ts';

describe.skipIf(missingForMesh().length > 0 && !process.env.CI)('the mesh', () => {
  const cleanUps: (() => unknown)[] = [];
  let started: Rig;
  const rig = () => started;

  beforeAll(async () => {
    started = await startRig((cleanUp) => cleanUps.unshift(cleanUp));
  });
  afterAll(async () => {
    for (const cleanUp of cleanUps) await cleanUp();
  });

  describe('tracing', () => tracingTests(rig));
  describe('secrets', () => secretTests(rig));
  describe('outside clients', () => outsideClientTests(rig));
  describe('rails', () => railTests(rig));
  describe('commands', () => commandTests(rig));
  describe.skipIf(!CHROMIUM && !process.env.CI)('the console', () => consoleTests(rig));
  describe('shutdown', () => shutdownTests(rig));
  // These two come last, since one leaves keys with a short life and the other stops the sandbox.
  describe('idempotency', () => idempotencyTests(rig));
  describe("the merchant's own cards, with no sandbox", () => ownCardTests(rig));
});
