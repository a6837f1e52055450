import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { globSync } from 'tinyglobby';
import { expect, test } from 'vitest';

const PAGES = globSync(['*.md', 'docs/**/*.md', 'examples/README.md', 'examples/*/README.md']);

const proseOf = (page: string) => readFileSync(page, 'utf8').replace(/^```[^]*?^```/gm, '');

const anchorsOf = (page: string) =>
  Array.from(proseOf(page).matchAll(/^#+ (.*)/gm), ([, heading]) =>
    heading!
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

function linksOf(page: string) {
  return Array.from(proseOf(page).matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)]+))?\)/g), ([, path, anchor]) => ({
    target: path ? join(dirname(page), path) : page,
    anchor,
  }));
}

test('every link leads to a file, and to a heading in it', () => {
  const broken = PAGES.flatMap((page) =>
    linksOf(page)
      .filter(({ target, anchor }) => !existsSync(target) || (anchor && !anchorsOf(target).includes(anchor)))
      .map(({ target, anchor = '' }) => `${page}: ${target}#${anchor}`),
  );
  expect(broken).toEqual([]);
});

test('every page of the manual is linked from another', () => {
  const linked = new Set(
    PAGES.flatMap((page) => linksOf(page).flatMap(({ target }) => (target === page ? [] : target))),
  );
  expect(PAGES.filter((page) => page.startsWith('docs/') && !linked.has(page))).toEqual([]);
});

test('the guide links to the reference', () => {
  expect(linksOf('docs/learning/guide.md').map(({ target }) => target)).toContain('docs/reference/generated/README.md');
});
