import { error, type Diagnostic } from '../../core/diagnostic.js';
import { SECRET_SOUNDING } from '../../core/synonyms.js';
import type { Node } from '../node.js';

const SIMPLE_EXPRESSION = /\$\{([^{}]*)\}/g;

/** The condition that a text, or a mapping of one name to a value, most likely stands for. */
function meantBy(node: Node, prefix: string): string | undefined {
  if (node.kind === 'scalar') return node.text.trim().replace(SIMPLE_EXPRESSION, '$1') || undefined;
  const [only, other] = node.kind === 'mapping' ? node.entries : [];
  if (!only || other || only.value.kind !== 'scalar' || !/^[\w. -]+$/.test(only.value.text)) return undefined;
  const { text, value } = only.value;
  const name = only.key.startsWith(prefix) ? only.key : prefix + only.key;
  return `${name} = ${typeof value === 'string' ? `'${text}'` : text}`;
}

/** Refuses a condition that is not one whole expression. `prefix` goes before the name in `name: value`. */
export function checkCondition(node: Node, subject: string, prefix = ''): Diagnostic[] {
  const text = node.kind === 'scalar' ? node.text.trim() : '';
  const isInParts = /^\$\{[^{}'"]*\}\s*\S/.test(text);
  if (text.startsWith('${') && !isInParts) return [];
  const { span } = node;
  const concealed = SECRET_SOUNDING.test(span.file.text.slice(span.start, span.end));
  const meant = concealed ? undefined : meantBy(node, prefix);
  // A sentence is no expression, and some characters would need quotes around the value.
  const isUsable =
    meant !== undefined && /^[\w$(]\S*(?:$| *(?:[<>=!]|in |and |or ))/.test(meant) && !/[\n#{}]|: /.test(meant);
  const corrected = isUsable ? `\${${meant}}` : undefined;
  const hint = corrected
    ? `Write it as ${corrected}.`
    : `Put the whole condition inside one \${ }, and join several with "and": \${a = 1 and b = 2}`;
  const fix = corrected && node.kind === 'scalar' && node.style === 'plain' ? { span, text: corrected } : undefined;
  return [error('wrong-type', `${subject} must be one condition, inside \${ }`, { span, hint, fix, concealed })];
}
