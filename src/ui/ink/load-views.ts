import { createRequire } from 'node:module';
import type * as AllViews from './views.js';

export type Views = typeof AllViews;

type Variables = Readonly<Record<string, string | undefined>>;

/**
 * React picks its build from NODE_ENV. Ink paints nothing if `is-in-ci` finds a CI variable, even an empty one, but
 * Drystone has already decided that someone is at this terminal.
 */
const VARIABLES_WHILE_LOADING: Variables = { NODE_ENV: 'production', CI: 'false', CONTINUOUS_INTEGRATION: 'false' };

const PRELOADED = [
  'react',
  'react/jsx-runtime',
  'react-reconciler',
  'react-reconciler/constants.js',
  'is-in-ci',
  // `displayWidth` may require this at any moment, and Node refuses to require a module that is being imported.
  'string-width',
];

function setVariables(variables: Variables): void {
  for (const [name, value] of Object.entries(variables)) {
    if (value === undefined) delete process.env[name];
    else process.env[name] = value;
  }
}

/**
 * Loads some of Ink's dependencies with the environment that they need. This is synchronous, so no plugin or child
 * process ever sees the changed variables. Ink then finds these modules in the cache.
 */
function preload(): void {
  const requireAsInk = createRequire(createRequire(import.meta.url).resolve('ink'));
  const original = Object.fromEntries(Object.keys(VARIABLES_WHILE_LOADING).map((name) => [name, process.env[name]]));
  setVariables(VARIABLES_WHILE_LOADING);
  try {
    for (const name of PRELOADED) requireAsInk(name);
  } finally {
    setVariables(original);
  }
}

/** Ink is slow to load, so everything that uses it is loaded on demand, through this function. */
export async function loadViews(): Promise<Views> {
  preload();
  return import('./views.js');
}
