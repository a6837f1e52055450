import { definersFor, type CallContext, type Mistake } from '../../../src/plugin/index.js';
import type { Azure } from './client/azure.js';
import type { Settings } from './settings.js';

export const { defineResource, defineLookup } = definersFor<Settings, Azure>();

export type Call = CallContext<Settings, Azure>;
export type Report = (mistake: Mistake) => void;

/** `name` is optional only for the user: one is generated before any hook runs. */
export function nameOf(inputs: { readonly name?: string | undefined }): string {
  if (inputs.name === undefined) throw new Error('An Azure resource reached its provider without a name.');
  return inputs.name;
}
