import type { Diagnostic } from '../../../core/diagnostic.js';

const NOT_FOUND = /not ?found|no ?such|no matching|couldn't find|empty result|does not exist|non-?existent|\b404\b/i;
/** An error about the id, the network or the sign-in may also say that something was not found. */
const OTHER_CAUSE =
  /^.*(parsing|unexpected format)|dial tcp|no such (host|file)|(refresh\w*|retriev\w*|valid|get) (cached )?credentials|(fetch|acquire|obtain\w*) .{0,20}token/i;

/** True if an import or a lookup failed because there is no such object. Providers say that only in words. */
export function isNotFound(problems: readonly Diagnostic[]): boolean {
  const said = problems.map(({ message, hint = '' }) => `${message}\n${hint}`).join('\n');
  return NOT_FOUND.test(said) && !OTHER_CAUSE.test(said);
}
