import { isAbsolute, relative, resolve } from 'node:path';
import { error, warning, type Diagnostic } from '../core/diagnostic.js';
import type { SourceSpan } from '../core/source.js';
import { didYouMean, listWords } from '../core/spelling.js';
import { textsComparedWith, type Range, type Template } from '../expression/index.js';
import type { CompileRequest } from './request.js';
import { usualName } from './usual-stack-name.js';

function isOwnFile(dir: string, { file }: SourceSpan): boolean {
  const path = relative(dir, resolve(dir, file.path));
  return !isAbsolute(path) && !path.split(/[\\/]/).some((part) => part === '..' || part === 'node_modules');
}

/** Reports each name that `stack` is compared with and that no stack has, since such a guard is silently off. */
export function checkStackNames(
  { stacks, files }: Pick<CompileRequest, 'stacks' | 'files'>,
  template: Template,
  spanOf: (range: Range) => SourceSpan | undefined,
): Diagnostic[] {
  if (!stacks) return [];
  const compared = textsComparedWith('stack', template);
  // An expression that lists both spellings, as in `stack in ['prod', 'production']`, does cover the stack.
  const unnamed = stacks.names.filter((name) => !compared.some(({ text }) => text === name));
  return compared.flatMap((found) => {
    const { text } = found;
    if (stacks.names.includes(text)) return [];
    const span = spanOf(found);
    const message = `there is no stack ${JSON.stringify(text)}`;
    const meant = unnamed.find((name) => usualName(name) === usualName(text));
    if (meant) {
      const hint = `Write '${meant}'. If both names are in use, list both: stack in ['${meant}', '${text}'].`;
      return error('unknown-stack', `${message}, but there is "${meant}", which this does not match`, { hint, span });
    }
    if (!stacks.complete || !span || !isOwnFile(files.dir, span)) return [];
    const hint =
      didYouMean(text, stacks.names) ??
      `The project has ${listWords(stacks.names)}. Correct the name, or add the stack: drystone stack init ${text}`;
    return warning('unknown-stack', `${message}, so this never matches`, { hint, span });
  });
}
