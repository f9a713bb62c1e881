import type { Rig } from './rig.ts';

export const rigs: Readonly<Record<string, Rig>> = {};
