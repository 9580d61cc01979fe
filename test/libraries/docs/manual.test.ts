import { existsSync, globSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { freshFolder, ROOT, run } from '@deuteron/testing';

const PAGES = globSync(['*.md', '{docs,deploy,charts}/**/*.md'], { cwd: ROOT });

const read = (path: string) => readFileSync(join(ROOT, path), 'utf8');
const proseOf = (page: string) => read(page).replace(/^ *```[^]*?^ *```/gm, '');
const linksOf = (page: string) => proseOf(page).match(/(?<=\]\()(?!\w+:)[^)]+/g) ?? [];

/** As GitHub makes them from headings. */
function anchorsOf(page: string) {
  const headings = proseOf(page).match(/(?<=^#+ ).+/gm) ?? [];
  return headings.map((heading) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );
}

function leadsSomewhere(page: string, link: string) {
  const [path, anchor] = link.split('#');
  const target = path ? join(dirname(page), path) : page;
  return existsSync(join(ROOT, target)) && (!anchor || anchorsOf(target).includes(anchor));
}

it('has no link to a missing file or heading', () => {
  const links = PAGES.flatMap((page) => linksOf(page).map((link) => ({ page, link })));

  expect(links.length).toBeGreaterThan(50);
  expect(links.filter(({ page, link }) => !leadsSomewhere(page, link))).toEqual([]);
});

it('has each page in the index', () => {
  const index = linksOf('README.md');

  expect(PAGES.filter((page) => page.startsWith('docs/') && !index.includes(page))).toEqual([]);
});

it('has the options as they are declared (if not, run `node tools/generate-options-page.js`)', async () => {
  const page = join((await freshFolder()).path, 'options.md');
  await run(process.execPath, [join(ROOT, 'tools/generate-options-page.js'), page]);

  expect(read('docs/options.md')).toBe(readFileSync(page, 'utf8'));
});

it('sets only options that exist in its examples of configuration', () => {
  const reference = read('docs/options.md');
  const examples = PAGES.flatMap((page) => read(page).match(/(?<=^```ini\n)[^]*?(?=^```)/gm) ?? []);
  const names = examples.flatMap((example) => example.match(/^[a-z_0-9]+(?= =)/gm) ?? []);

  expect(names).toContain('transport_url');
  // my_ip stands for a variable of the operator's own.
  expect(names.filter((name) => name !== 'my_ip' && !reference.includes(`| \`${name}\``))).toEqual([]);
});
