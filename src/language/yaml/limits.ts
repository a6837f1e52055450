import { error, type Diagnostic } from '../../core/diagnostic.js';
import type { SourceSpan } from '../../core/source.js';

export const MAX_FILE_BYTES = 32 * 1024 * 1024;
export const MAX_DEPTH = 200;
export const MAX_ALIASED_NODES = 1_000_000;

export function tooDeep(span?: SourceSpan): Diagnostic {
  return error('limit-exceeded', `lists and mappings are nested more than ${MAX_DEPTH} levels deep`, {
    span,
    hint: `The limit is ${MAX_DEPTH} levels. Make the data flatter.`,
  });
}

export function tooManyAliases(span: SourceSpan): Diagnostic {
  return error('limit-exceeded', 'aliases expand to more than a million values', {
    span,
    hint: 'The limit is 1,000,000 values in one file. Use fewer aliases (*name) inside anchors (&name).',
  });
}
