import { readdirSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import type { Jiti } from 'jiti';
import { didYouMean } from '../core/spelling.js';
import { isPath } from '../plugin/plugin-loader.js';
import type { Answer } from '../plugin/provider-contract.js';

function isFile(path: string): boolean {
  try {
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

function neighboursOf(path: string): string[] {
  try {
    return readdirSync(dirname(path));
  } catch {
    return [];
  }
}

function notFound(message: string, hint: string | undefined): Answer<never> {
  return { ok: false, problems: [{ code: 'plugin-not-found', message, hint }] };
}

/** The file that a path or an npm package stands for. `similar` are other names that the user may have meant. */
export async function resolvePlugin(
  source: string,
  dir: string,
  jiti: () => Promise<Jiti>,
  similar: readonly string[],
): Promise<Answer<string>> {
  const path = resolve(dir, source);
  // A YAML component that is named in full needs no TypeScript loader.
  if (isPath(source) && isFile(path)) return { ok: true, value: path };
  const url =
    /^[\w.@]/.test(source) || isPath(source) ? tryResolve(await jiti(), isPath(source) ? path : source) : undefined;
  if (url?.startsWith('file:') && isFile(fileURLToPath(url))) return { ok: true, value: fileURLToPath(url) };

  const quoted = JSON.stringify(source);
  if (isPath(source)) {
    const neighbours = neighboursOf(path);
    const withEnding = neighbours.find((name) => name.startsWith(`${basename(path)}.`));
    const hint = withEnding ? `Write the file's ending too: ${withEnding}` : didYouMean(basename(path), neighbours);
    return notFound(`there is no file ${quoted}`, hint ?? 'The path starts from the folder of the file that names it.');
  }
  const terraform = /^(?:registry\.[a-z.]+\/)?([\w-]+\/[\w-]+)$/.exec(source)?.[1];
  if (terraform && !isFile(path)) {
    const hint = `For the Terraform provider, write "source: terraform:${terraform}". For a file, start the path with "./".`;
    return notFound(`${quoted} is neither built in nor an installed package`, hint);
  }
  const hint = isFile(path)
    ? `A path starts with "./": write "./${source}".`
    : (didYouMean(source, similar) ?? `If it is an npm package, run "npm install ${source}" in the project's folder.`);
  return notFound(`${quoted} is neither built in nor an installed package`, hint);
}

function tryResolve(jiti: Jiti, id: string): string | undefined {
  try {
    return jiti.esmResolve(id, { try: true });
  } catch {
    return undefined;
  }
}
