import type { Diagnostic } from '../../core/diagnostic.js';
import { warnOfSlip } from '../../core/slip.js';
import type { Body, Declared, Named, Program } from '../program/program.js';

function unused({ nameSpan: span }: Named, message: string, remedy: string, secret = false): Diagnostic[] {
  return warnOfSlip({ code: 'unused-setting', message, span, remedy }, span, secret);
}

const textOf = ({ file, included = [] }: Body): string => [file, ...included].map(({ text }) => text).join('\n');

/** The config values or inputs that nothing reads. Any mention counts as a use, so this errs towards silence. */
export function unusedSettings(body: Body, owner: 'config' | 'inputs', declared: Iterable<Declared>): Diagnostic[] {
  if (body.resources.size === 0) return [];
  const text = textOf(body);
  // The mapping is read as a whole, or by a computed key.
  if (new RegExp(String.raw`(?:\$\{|\(|,)\s*${owner}\s*[}),~]|\b${owner}(?:\[|\.[^\w\s])`).test(text)) return [];
  const read = new Set(
    Array.from(text.matchAll(new RegExp(String.raw`\b${owner}\.([\w-]+)`, 'g')), (match) => match[1]),
  );
  return [...declared].flatMap((one) => {
    if (read.has(one.name)) return [];
    const message = `nothing reads ${owner}.${one.name}, so its value has no effect`;
    return unused(
      one,
      message,
      `Write \${${owner}.${one.name}} where it should apply, or remove it.`,
      one.declaration.secret,
    );
  });
}

/** The variables, and the second providers of one source, whose names are written only once. */
export function unusedNames(program: Program): Diagnostic[] {
  const { variables, providers, resources } = program;
  if (resources.size === 0 || (variables.size === 0 && providers.size < 2)) return [];
  const mentions = new Map<string, number>();
  for (const [word] of textOf(program).matchAll(/[\w-]+/g)) mentions.set(word, (mentions.get(word) ?? 0) + 1);
  const isUnused = ({ name }: Named): boolean => mentions.get(name) === 1;
  const ofVariables = [...variables.values()].filter(isUnused).flatMap((one) => {
    // An anchor is used by its alias.
    if (/^\s*:\s*&/.test(one.file.text.slice(one.nameSpan.end, one.value.span.start))) return [];
    const message = `nothing reads the variable ${one.name}, so it has no effect`;
    return unused(one, message, `Write \${${one.name}} where it should apply, or remove it.`);
  });
  const ofProviders = [...providers.values()].filter(isUnused).flatMap((one) => {
    const usual = one.source?.text;
    if (!usual || usual === one.name || !providers.has(usual)) return [];
    const message = `no resource picks the provider ${one.name}, so all of them use ${usual}`;
    return unused(one, message, `Write "provider: ${one.name}" under the "options:" of those that should use it.`);
  });
  return [...ofVariables, ...ofProviders];
}
