import { FunctionError } from '../expression/index.js';

const MAX_ALTERNATIVES = 1000;
const FROM_FIRST_WILDCARD = /[*?[{(!].*/s;
const INNERMOST_BRACES = /\{([^{},]*,[^{}]*)\}/;

/** Expands one pair of braces. Undefined if no braces are left that could change the pattern's base folder. */
function expandBraces(pattern: string): string[] | undefined {
  const rest = FROM_FIRST_WILDCARD.exec(pattern)?.[0] ?? '';
  const braces = rest.startsWith('{') && rest.includes('/') && INNERMOST_BRACES.exec(pattern);
  if (!braces) return undefined;
  const [whole, choices = ''] = braces;
  const before = pattern.slice(0, braces.index);
  const after = pattern.slice(braces.index + whole.length);
  return choices.split(',').map((choice) => before + choice + after);
}

function baseFolder(pattern: string): string {
  const fixed = pattern.replace(FROM_FIRST_WILDCARD, '');
  return fixed.slice(0, Math.max(0, fixed.lastIndexOf('/')));
}

/**
 * The folders that a glob names before its first wildcard. Braces are not wildcards: `{a,b}/*` names both `a` and `b`.
 * The project's own folder is the empty text.
 */
export function globFolders(glob: string): string[] {
  const folders = new Set<string>();
  // A set's iterator also visits what is added while it runs.
  const patterns = new Set([glob.replaceAll('\\', '/')]);
  for (const pattern of patterns) {
    const alternatives = expandBraces(pattern);
    if (!alternatives) folders.add(baseFolder(pattern));
    for (const alternative of alternatives ?? []) patterns.add(alternative);
    if (patterns.size > MAX_ALTERNATIVES) {
      const hint = 'Use * in place of some of the braces.';
      throw new FunctionError('the braces in this pattern have too many combinations', { hint });
    }
  }
  return [...folders];
}
