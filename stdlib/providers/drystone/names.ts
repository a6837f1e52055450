/** The inputs that name things on the server. */
const WORD = '[A-Za-z0-9][A-Za-z0-9_.-]{0,99}';

export const NAME = {
  type: 'string',
  pattern: `^${WORD}$`,
  message: 'Use up to 100 letters, digits, ".", "-" and "_", and start with a letter or a digit.',
} as const;

export const STACK = {
  type: 'string',
  reference: 'id',
  pattern: `^${WORD}/${WORD}$`,
  message: 'Give a drystone:Stack, or write PROJECT/STACK, such as shop/prod.',
} as const;

export const OWN_NAME = { ...NAME, replaces: true, description: 'Its name on the server.' } as const;
export const OWN_STACK = {
  ...STACK,
  replaces: true,
  description: 'The stack that it belongs to: a drystone:Stack, or PROJECT/STACK.',
} as const;
export const DESCRIPTION = { type: 'string', default: '', max: 1000, description: 'What it is for.' } as const;

/** The route of the server if the scope is empty, and else of `PROJECT` or `PROJECT/STACK`. */
export function scopePath(scope: string): string {
  const [project, stack] = scope.split('/');
  return `/api${project ? `/projects/${project}` : ''}${stack ? `/stacks/${stack}` : ''}`;
}

/** Splits an id such as `shop/prod/nightly` at its last slash. */
export function splitId(id: string): { scope: string; name: string } {
  const parts = id.split('/');
  return { scope: parts.slice(0, -1).join('/'), name: parts.at(-1) ?? '' };
}

/** The route of something that has a name in a scope, such as the tag `shop/prod/owner`. */
export function pathIn(collection: string): (id: string) => string {
  return (id) => `${scopePath(splitId(id).scope)}/${collection}/${splitId(id).name}`;
}

export const stackClaim = (stack: string): string => `stack ${stack}`;
