import { valueAt } from '../../../core/path.js';
import { idOf } from '../facts/id-of.js';
import { textIn, type Recipe } from './recipe.js';

export const kubernetes: Recipe = {
  copied: ['ignore_annotations', 'ignore_labels'],
  defaults: {},
  signIn: (stubUrl) => ({ host: stubUrl }),
  // Two instances of the provider are taken to be two clusters.
  place: () => undefined,
  pureLookups: [],
  approximated: ['kubernetes_manifest'],
  outputs({ type, view, name, hex }) {
    const object = valueAt(view, ['manifest']) ?? null;
    const id = [textIn(view, 'metadata', 'namespace'), name ?? hex.slice(0, 8)].filter(Boolean).join('/');
    return { id: idOf(type, { id, object }, undefined) ?? id, object };
  },
};
