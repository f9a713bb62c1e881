import type { Plugin } from 'esbuild';

/** Bundles the workspaces, and leaves every other import as it is. */
export const ONLY_OUR_CODE: Plugin = {
  name: 'only-our-code',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^[^./]/ }, ({ path, kind }) =>
      kind === 'entry-point' || path.startsWith('@legato/') ? null : { external: true },
    ),
};
