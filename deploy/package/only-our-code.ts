import type { Plugin } from 'esbuild';

/** Bundles the workspaces and the package's own client, and leaves every other import as it is. */
export const ONLY_OUR_CODE: Plugin = {
  name: 'only-our-code',
  setup: (bundler) =>
    bundler.onResolve({ filter: /^[^./]/ }, ({ path, kind }) =>
      kind === 'entry-point' || /^@?legato\//.test(path) ? null : { external: true },
    ),
};
