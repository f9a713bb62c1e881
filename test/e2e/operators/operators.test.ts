import { afterAll, afterEach, beforeAll, describe } from 'vitest';
import { CHROMIUM } from '../console-browser.ts';
import { type Desk, openDesk } from './desk.ts';
import { findingTests } from './finding.ts';
import { scopeTests } from './scope.ts';
import { slipTests } from './slips.ts';
import { statementTests } from './statements.ts';

describe.skipIf(!CHROMIUM && !process.env.CI)('an operator', () => {
  let desk: Desk;
  beforeAll(async () => {
    desk = await openDesk();
  });
  afterEach(() => desk.sandbox.call('DELETE', 'faults'));
  afterAll(() => desk.stop());

  describe('cannot lose money by a slip', () => slipTests(() => desk));
  describe('is told nothing false', () => statementTests(() => desk));
  describe('finds payments', () => findingTests(() => desk));
  describe('with a limited key', () => scopeTests(() => desk));
});
