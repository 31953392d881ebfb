import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

export const root = join(__dirname, '../../..');

const FENCE = /^( *)```(.*)\n([^]*?)^\1```$/gm;

const markdownIn = (folder) =>
  readdirSync(join(root, folder), { recursive: true })
    .filter((file) => file.endsWith('.md') && !file.includes('node_modules'))
    .map((file) => join(folder, file));

export const pages = [
  'README.md',
  'CHANGELOG.md',
  'CONTRIBUTING.md',
  'test/README.md',
  'test/rig/README.md',
  'test/e2e/README.md',
  ...markdownIn('src'),
  ...markdownIn('docs'),
  ...markdownIn('examples'),
]
  .filter((page) => !/^docs.api.(?!fleet-file|cli)/.test(page))
  .sort();

export const textOf = (page) => readFileSync(join(root, page), 'utf8');
export const proseOf = (page) => textOf(page).replace(FENCE, '');

/** The fenced blocks of one language, on one page or on all. `tag` is the word after it: continued, fragment or invalid. */
export function samples(language, onlyPage?) {
  return (onlyPage ? [onlyPage] : pages).flatMap((page) => {
    const text = textOf(page);
    const found = [];
    for (const { 1: indent, 2: info, 3: body, index } of text.matchAll(FENCE)) {
      const [name, tag] = info.split(' ');
      if (name !== language || tag === 'fragment') continue;
      const code = body.replace(new RegExp(`^${indent}`, 'gm'), '');
      if (tag === 'continued') found.at(-1).code += code;
      else found.push({ where: `${page}:${text.slice(0, index).split('\n').length}`, tag, code });
    }
    return found;
  });
}
