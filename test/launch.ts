/** Runs the program that is named first, compiled, with the other arguments. */
import { importBundled } from './bundle.ts';

await importBundled(`./${process.argv.splice(2, 1).join()}`);
