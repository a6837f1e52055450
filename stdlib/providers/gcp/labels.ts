import type { Mistake } from '../../../src/plugin/index.js';
import { refusedCharacter } from '../../refused-character.js';

export type Labels = Readonly<Record<string, string>>;

export const MARK_LABEL = 'drystone-mark';
/** Google allows 64, and the ownership mark takes one. */
const MAX_LABELS = 63;
const KEY = /^[\p{Ll}\p{Lo}][\p{Ll}\p{Lo}\p{N}_-]{0,62}$/u;
const NOT_IN_LABELS = /[^\p{Ll}\p{Lo}\p{N}_-]/u;

/** Characters outside ASCII are left to `checkLabelValues`, which can name one that looks like an allowed one. */
export const labelValues = {
  type: 'string',
  pattern: '^(?:[a-z0-9_-]|[^\\x00-\\x7f]){0,63}$',
  message:
    'A label’s value has up to 63 lower-case letters, digits, hyphens and underscores: no capitals, spaces or dots.',
} as const;

export const labelsInput = {
  values: labelValues,
  default: {},
  description: 'Labels for organising resources and tracking costs. They are added to the provider’s defaultLabels.',
} as const;

interface Labelled {
  readonly inputs: { readonly labels: Labels };
  readonly config: { readonly defaultLabels?: Labels | undefined };
}

export function deriveLabels({ inputs, config }: Labelled): Labels {
  return { ...config.defaultLabels, ...inputs.labels };
}

export function checkLabels({ inputs, config }: Labelled, report: (mistake: Mistake) => void): void {
  const keys = Object.keys(inputs.labels);
  for (const key of keys) {
    if (key !== MARK_LABEL && KEY.test(key)) continue;
    const origin = Object.hasOwn(config.defaultLabels ?? {}, key) ? ' in the provider’s defaultLabels' : '';
    const refused = refusedCharacter(key, NOT_IN_LABELS);
    report({
      path: ['labels', key],
      message: `the label name ${JSON.stringify(key)}${origin} is not allowed${refused ? `: it has ${refused.name}` : ''}`,
      hint:
        key === MARK_LABEL
          ? 'Drystone uses this label to recognise what it created. Choose another name.'
          : `${refused?.advice ?? ''}Start with a lower-case letter, and use at most 63 lower-case letters, digits, hyphens and underscores.`,
    });
  }
  if (keys.length > MAX_LABELS) {
    report({
      path: ['labels'],
      message: `there are ${keys.length} labels, and the limit is ${MAX_LABELS}`,
      hint: 'The provider’s defaultLabels count too.',
    });
  }
}

/** It comes last in a check, since a value that is not known yet ends the check. */
export function checkLabelValues({ inputs }: Labelled, report: (mistake: Mistake) => void): void {
  for (const key of Object.keys(inputs.labels)) {
    const refused = refusedCharacter(inputs.labels[key] ?? '', NOT_IN_LABELS);
    if (!refused) continue;
    const message = `the value of the label ${JSON.stringify(key)} has a forbidden character: ${refused.name}`;
    report({ path: ['labels', key], message, hint: refused.advice + labelValues.message });
  }
}

export function usersLabels(labels: Labels | undefined): Labels {
  return Object.fromEntries(Object.entries(labels ?? {}).filter(([key]) => key !== MARK_LABEL));
}

/** Google merges labels into those that it has, so one that should go must be sent as null. */
export function labelsPatch(current: Labels, wanted: Labels): { labels?: Record<string, string | null> } {
  const changes = [
    ...Object.keys(current).flatMap((key) => (Object.hasOwn(wanted, key) ? [] : [[key, null] as const])),
    ...Object.entries(wanted).filter(([key, value]) => current[key] !== value),
  ];
  return changes.length > 0 ? { labels: Object.fromEntries<string | null>(changes) } : {};
}
