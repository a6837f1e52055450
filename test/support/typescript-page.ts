// The code of docs/how-to/typescript.md. Each block names its file in its first line.
import { readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { CHECKOUT, runNode, withPackage } from './with-package.js';

/** The files of the page's project in `folder`, and the words of each of the page's commands. */
export function pageFiles(folder: string) {
  const page = readFileSync(join(CHECKOUT, 'docs/how-to/typescript.md'), 'utf8');
  const files: Record<string, string> = {};
  for (const [, code, path] of page.matchAll(/^```(?:ts|yaml)\n((?:\/\/|#) (\S+)\n[^]*?)^```/gm)) {
    if (dirname(path!) === (folder || '.')) files[path!.replace(/.*\//, '')] = code!;
  }
  return { files, commands: Array.from(page.matchAll(/^drystone (.+)$/gm), ([, words]) => words!.split(' ')) };
}

/** Runs tsc with the project's own tsconfig.json, and gives the file and line of each error. */
export async function typeErrors(dir: string) {
  const tsc = join(CHECKOUT, 'node_modules/typescript/bin/tsc');
  const { stdout } = await runNode(withPackage(dir), tsc, '--pretty', 'false');
  return Array.from(stdout.matchAll(/^(?:(.+)\((\d+),\d+\): )?error.*/gm), ([all, file, line]) =>
    file ? `${file}:${line}` : all,
  );
}
