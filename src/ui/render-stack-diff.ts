import type { StackDiff, ValueDifference } from '../index.js';
import { paragraphs } from './columns.js';
import { escapeLine } from './escape.js';
import { formatValue } from './format-value.js';
import { countOf } from './phrases.js';
import type { Style } from './style.js';

function lineOf({ path, a, b, secret, notCompared }: ValueDifference, indent: string): string {
  const note = notCompared ? '   (not compared: the key is missing)' : secret && a === b ? '   (they differ)' : '';
  return `${indent}${escapeLine(path)}: ${formatValue(a)} -> ${formatValue(b)}${note}`;
}

export function renderStackDiff({ a, b, settings, resources: all, same }: StackDiff, style: Style): string {
  const resources = all
    .map((resource) => ({ ...resource, diff: resource.diff.filter(({ generated }) => !generated) }))
    .filter(({ onlyIn, diff }) => onlyIn !== undefined || diff.length > 0);
  const alike = all.length - resources.length;
  const rows = resources.flatMap(({ address, type, onlyIn, diff }) => {
    const name = `${escapeLine(address)}   ${escapeLine(type)}`;
    if (onlyIn !== undefined) return [`    ${name}   ${style('caution', `only in ${escapeLine(onlyIn)}`)}`];
    return [`    ${name}`, ...diff.map((one) => lineOf(one, '      '))];
  });
  const section = (title: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [`  ${style('strong', title)}`, ...lines] : [];
  const counts = `${countOf(settings.length, 'setting')} and ${countOf(resources.length, 'resource')} differ.`;
  const verdict = settings.length + resources.length > 0 ? counts : 'No differences.';
  return paragraphs([
    [style('strong', escapeLine(`${a} -> ${b}`))],
    section(
      'Settings:',
      settings.map((one) => lineOf(one, '    ')),
    ),
    section('Deployed resources:', rows),
    [
      `  ${verdict}${same > 0 ? ` The same in both: ${countOf(same, 'resource')}.` : ''}`,
      ...(alike > 0 ? [`  The same but for generated names and ids: ${countOf(alike, 'resource')}.`] : []),
    ],
  ]);
}
