import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { sep } from 'node:path';
import type { Jiti } from 'jiti';
import { codeOf, messageOf, type Diagnostic } from '../core/diagnostic.js';
import { decodeText } from '../core/text.js';
import { guardCall, spanInFile, spanOfStack } from '../plugin/guard-call.js';
import type { Answer } from '../plugin/provider-contract.js';

/** How jiti words a compile error: its kind, the reason, and on the last line the place. */
const COMPILE_ERROR = /^\w+: (?<reason>[^]*?)\s*\n (?<file>[^\n]+):(?<line>\d+):(?<column>\d+)$/;
const requireCache = createRequire(import.meta.url).cache;

const isInstalled = (file: string): boolean => file.includes(`${sep}node_modules${sep}`);

async function evaluate(jiti: Jiti, file: string): Promise<unknown> {
  const { text } = decodeText(readFileSync(file));
  // Left to Node, a JavaScript file would be cached for good, and would not get the running copy of Drystone.
  const forceTranspile = !isInstalled(file) || text.includes('drystone') || undefined;
  const cached = new Set(Object.keys(requireCache));
  try {
    const exports = await jiti.evalModule(text, { filename: file, async: true, forceTranspile, cache: {} });
    if (typeof exports !== 'object' || exports === null) return exports;
    const isModule = Object.hasOwn(exports, '__esModule');
    return isModule && !Object.hasOwn(exports, 'default') ? undefined : (exports as { default?: unknown }).default;
  } finally {
    // The JSON and CommonJS files that a plugin imports have to be read afresh next time, like the plugin itself.
    for (const key of Object.keys(requireCache)) if (!cached.has(key) && !isInstalled(key)) delete requireCache[key];
  }
}

/** A mistake in a plugin's text or imports has no stack worth showing. */
function explain(thrown: unknown, source: string, file: string, dir: string): Diagnostic | undefined {
  const compile = COMPILE_ERROR.exec(messageOf(thrown))?.groups;
  if (compile) {
    const { reason = '', file: at = file, line, column } = compile;
    const position = { line: Math.max(1, Number(line)), column: Number(column) + 1 };
    const words = reason.replace(`${at}: `, '').split('\n')[0]?.trim().replace(/\.$/, '');
    return {
      code: 'plugin-error',
      message: `${source} does not compile: ${words}`,
      span: spanInFile(at, position, dir),
    };
  }
  const missing = /^Cannot find (?:module|package) '(.+?)'/.exec(messageOf(thrown))?.[1];
  if (missing === undefined || !codeOf(thrown)?.endsWith('MODULE_NOT_FOUND')) return undefined;
  return {
    code: 'plugin-error',
    message: `${source} imports ${JSON.stringify(missing)}, which cannot be found`,
    hint: /^[./]/.test(missing) ? 'Check the path.' : "Install the package with npm, in the project's folder.",
    span: spanOfStack((thrown as Error).stack, dir, file),
  };
}

/** Runs a plugin's file, and gives its default export. */
export async function importPlugin(jiti: Jiti, source: string, file: string, dir: string): Promise<Answer<unknown>> {
  const result = await guardCall(() => evaluate(jiti, file), { what: `loading ${source}`, dir, file });
  if (!result.ok) {
    const problem = explain(result.thrown, source, file, dir);
    return { ok: false, problems: problem ? [problem] : result.problems };
  }
  if (result.value !== undefined && result.value !== null) return result;
  const problem: Diagnostic = {
    code: 'plugin-error',
    message: `${source} has no default export`,
    hint: 'Put "export default" before its definition.',
    span: spanOfStack(undefined, dir, file),
  };
  return { ok: false, problems: [problem] };
}
