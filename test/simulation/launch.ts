import { importBundled } from './bundle.ts';

await importBundled('./main.ts');
