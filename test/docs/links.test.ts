import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, it } from 'vitest';

const DOCS = readdirSync('docs', { recursive: true, encoding: 'utf8' }).filter((name) => name.endsWith('.md'));
const PAGES = ['README.md', 'CHANGELOG.md', ...DOCS.map((name) => `docs/${name}`)];

const proseOf = (page: string) => readFileSync(page, 'utf8').replace(/^ *```[^]*?^ *```/gm, '');

/** As GitHub makes them. */
function anchorsOf(page: string) {
  const headings = proseOf(page).match(/(?<=^#+ ).*/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\d _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

it.each(PAGES)('every relative link of %s resolves', (page) => {
  const links = (proseOf(page).match(/(?<=\]\()[^)\s]+/g) ?? []).filter((link) => !/^\w+:/.test(link));
  const broken = [...new Set(links)].filter((link) => {
    const [path, anchor] = link.split('#');
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(target) || (anchor && target.endsWith('.md') && !anchorsOf(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});
