/** Turns the server's "the name is taken" into "The name is taken." */
export function sentence(text: string): string {
  return text.charAt(0).toUpperCase() + text.slice(1) + (/[.?!]$/.test(text) ? '' : '.');
}

/** The remedy that came with an error, if any. */
export const hintOf = (error: Error): string | undefined => (error as { hint?: string }).hint;

/** The server's rule for the names of people, projects, stacks and the like. Undefined for a good name or none. */
export function nameProblem(name: string): string | undefined {
  if (/^([A-Za-z0-9][\w.-]{0,99})?$/.test(name)) return undefined;
  return 'Start with a letter or a digit. Use only a to z, digits, ".", "-" and "_", with no spaces.';
}
