import { error, warning, type Diagnostic } from '../../core/diagnostic.js';
import type { Evaluated } from '../../core/graph.js';
import { didYouMean, listWords } from '../../core/spelling.js';
import type { PolicyBlock, Text } from '../../language/index.js';
import type { CompileRequest } from '../request.js';
import { isStackOfKind, usualName } from '../usual-stack-name.js';

function checkListed(policy: string, listed: readonly Text[], { stacks }: CompileRequest): Diagnostic[] {
  if (!stacks) return [];
  const unlisted = stacks.names.filter((name) => !listed.some(({ text }) => text === name));
  return listed.flatMap(({ text, span }) => {
    if (stacks.names.includes(text)) return [];
    const message = `there is no stack ${JSON.stringify(text)}`;
    const meant = unlisted.find((name) => usualName(name) === usualName(text));
    if (meant) {
      const hint = `Write "${meant}". If both names are in use, list both.`;
      return error('unknown-stack', `${message}, so the policy ${policy} is off in "${meant}"`, { hint, span });
    }
    if (!stacks.complete) return [];
    const hint =
      didYouMean(text, stacks.names) ??
      `Add the stack, or correct this list. The project has ${listWords(stacks.names)}.`;
    return unlisted.length === stacks.names.length
      ? error('unknown-stack', `${message}, so the policy ${policy} applies to no stack`, { hint, span })
      : warning('no-stack', message, { hint, span });
  });
}

/**
 * Whether a policy applies to the stack. A plugin cannot know how a project spells its stack names, so `defaults` also
 * match synonyms.
 */
export function appliesToStack(
  { name, nameSpan: span, stacks: listed }: PolicyBlock,
  defaults: readonly string[] | undefined,
  request: CompileRequest,
): Evaluated<boolean> {
  const { stack, stacks } = request;
  if (listed)
    return { value: listed.some(({ text }) => text === stack), diagnostics: checkListed(name, listed, request) };
  if (!defaults) return { value: true, diagnostics: [] };
  const covers = (one: string): boolean => defaults.some((each) => isStackOfKind(one, each));
  if (!stacks?.complete || stacks.names.some(covers)) return { value: covers(stack), diagnostics: [] };
  const message = `the policy ${name} applies to no stack: it is for ${listWords(defaults)}, and the project has ${listWords(stacks.names)}`;
  const hint = `Name its stacks in its block, as in: stacks: [${stack}]`;
  return { value: false, diagnostics: [error('unknown-stack', message, { hint, span })] };
}
