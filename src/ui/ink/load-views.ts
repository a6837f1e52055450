import { createRequire } from 'node:module';
import type * as AllViews from './views.js';

export type Views = typeof AllViews;

const READ_NODE_ENV = ['react', 'react/jsx-runtime', 'react-reconciler', 'react-reconciler/constants.js'];

/**
 * React picks its build from NODE_ENV as it loads. The variable is set only around synchronous loading, so that no
 * plugin and no child process ever sees it. Ink then finds React in the module cache.
 */
function loadProductionReact(): void {
  const requireAsInk = createRequire(createRequire(import.meta.url).resolve('ink'));
  const { NODE_ENV } = process.env;
  process.env.NODE_ENV = 'production';
  try {
    for (const name of READ_NODE_ENV) requireAsInk(name);
  } finally {
    if (NODE_ENV === undefined) delete process.env.NODE_ENV;
    else process.env.NODE_ENV = NODE_ENV;
  }
}

/** The only way in to Ink, which is slow to load. */
export async function loadViews(): Promise<Views> {
  loadProductionReact();
  return import('./views.js');
}
