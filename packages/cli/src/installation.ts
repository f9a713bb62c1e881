/** Where this copy of Legato is: TypeScript in a checkout, or compiled into dist/. */
import { fileURLToPath } from 'node:url';

const isCompiled = import.meta.url.endsWith('.js');
const root = new URL(isCompiled ? '../' : '../../../', import.meta.url);

export const pathIn = (relative: string): string => fileURLToPath(new URL(relative, root));

/** Node's arguments for running the `legato` command. */
export const MAIN = isCompiled ? [pathIn('dist/legato.js')] : ['--import', 'tsx', pathIn('packages/cli/src/main.ts')];
