/** Gives the installable package, at the root, every outside dependency of its workspaces. `npm run generate` runs it. */
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';

type Manifest = { dependencies?: Record<string, string> };

const read = (path: string): Manifest => JSON.parse(readFileSync(path, 'utf8')) as Manifest;
const versions = new Map<string, string>();

const folders = ['packages', 'services'].flatMap((parent) => readdirSync(parent).map((name) => `${parent}/${name}`));

for (const folder of [...folders, 'examples/shop']) {
  for (const [name, version] of Object.entries(read(`${folder}/package.json`).dependencies ?? {})) {
    if ((versions.get(name) ?? version) !== version)
      throw new Error(`${folder} wants ${name} ${version}, but another workspace wants ${versions.get(name)}`);
    if (!name.startsWith('@legato/')) versions.set(name, version);
  }
}
const dependencies = Object.fromEntries([...versions].sort(([a], [b]) => a.localeCompare(b, 'en')));
writeFileSync('package.json', `${JSON.stringify({ ...read('package.json'), dependencies }, null, 2)}\n`);
