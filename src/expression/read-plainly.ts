import { fieldOf, isMapping, UNKNOWN, type Unknown } from '../core/value.js';
import { MOST_CHARACTERS } from './limits.js';
import type { ParsedTemplate } from './tree.js';
import type { Reference, Scope, Template } from './types.js';

type BindingOf = Scope['bindingOf'];

function textAt({ name, steps }: Reference, bindingOf: BindingOf): string | Unknown | undefined {
  const binding = bindingOf(name);
  let value = binding?.kind === 'value' ? binding.value : undefined;
  for (const step of steps) value = step.kind === 'field' && isMapping(value) ? fieldOf(value, step.key) : undefined;
  return typeof value === 'string' ? value : value === UNKNOWN ? UNKNOWN : undefined;
}

/**
 * A short cut for the commonest template, such as `${prefix}-${db.name}`, once it has passed its check. It gives
 * undefined for all else, secrets and mistakes included, and then `evaluateTemplate` decides.
 */
export function readPlainly(template: Template, bindingOf: BindingOf): string | Unknown | undefined {
  const { dotted, parts, references } = template as ParsedTemplate;
  if (!dotted) return undefined;
  let text = '';
  let unknown = false;
  let next = 0;
  for (const part of parts) {
    const piece = typeof part === 'string' ? part : textAt(references[next++] as Reference, bindingOf);
    if (piece === undefined) return undefined;
    if (typeof piece !== 'string') unknown = true;
    else if (text.length + piece.length > MOST_CHARACTERS) return undefined;
    else text += piece;
  }
  return unknown ? UNKNOWN : text;
}
