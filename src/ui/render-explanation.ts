import { listWords } from '../core/spelling.js';
import type { ExplainedField, ExplainedType, Explanation } from '../index.js';
import { alignRows, columnWidth, pad, paragraphs } from './columns.js';
import { escapeBlock, escapeLine } from './escape.js';
import { fitText } from './fit-text.js';
import { formatValue } from './phrases.js';
import type { Style } from './style.js';

function linesOf(text: string | undefined, indent = ''): string[] {
  const lines = text?.trim() ? text.trimEnd().split(/\r?\n/) : [];
  return lines.map((line) => (indent + escapeBlock(line)).trimEnd());
}

function inputFacts(field: ExplainedField): string[] {
  return [
    field.required ? 'required' : '',
    field.default === undefined ? '' : `default ${formatValue(field.default)}`,
    field.allowed ? `one of ${listWords(field.allowed.map(formatValue), 'or', Infinity)}` : '',
    field.replaces ? 'a change replaces the resource' : '',
  ];
}

function fieldRows(fields: readonly ExplainedField[], factsOf: (field: ExplainedField) => string[]): string[] {
  const width = columnWidth(fields.map(({ name }) => escapeLine(name)));
  return fields.flatMap((field) => {
    const facts = [escapeLine(field.type), field.secret ? 'secret' : '', ...factsOf(field)].filter(Boolean);
    return [`  ${pad(escapeLine(field.name), width)}   ${facts.join('; ')}`, ...linesOf(field.description, '      ')];
  });
}

function usage({ sections, lookupBy }: ExplainedType): string[] {
  if (sections.includes('policies')) return ['It checks plans, so it goes under policies.'];
  if (!sections.includes('lookups')) return [];
  if (!sections.includes('resources')) return ['It reads something that exists, so it goes under lookups.'];
  const by = lookupBy?.length ? `, by ${escapeLine(listWords(lookupBy))}` : '';
  return [`Under lookups, it reads one that exists${by}.`];
}

function renderType(type: ExplainedType, style: Style, width: number | undefined): string {
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [style('strong', title), ...lines] : [];
  const about = paragraphs([
    [style('strong', escapeLine(type.name)), ...linesOf(type.description), ...usage(type)],
    section(type.sections.includes('policies') ? 'Settings:' : 'Properties:', fieldRows(type.inputs, inputFacts)),
    section(
      'Outputs:',
      fieldRows(type.outputs, () => []),
    ),
  ]);
  // The example is not indented or wrapped, so that it can be pasted as it is.
  const example = paragraphs([section('Example:', linesOf(type.example))]);
  return fitText(about, width) + (example && `\n${example}`);
}

export function renderExplanation(explanation: Explanation, style: Style, width?: number): string {
  switch (explanation.kind) {
    case 'type':
      return renderType(explanation, style, width);
    case 'code': {
      const meaning = [style('strong', escapeLine(explanation.name)), ...linesOf(explanation.description)];
      return fitText(paragraphs([meaning, [style('strong', 'What to do:'), ...linesOf(explanation.remedy)]]), width);
    }
    case 'list': {
      const firstSentence = (text: string): string => text.trim().split(/(?<=\.)\s|\n/, 1)[0] ?? '';
      const rows = explanation.matches.map(({ name, description }) =>
        [name, firstSentence(description)].map(escapeLine),
      );
      return fitText(paragraphs([alignRows(rows, ''), ['For more about one of these: drystone explain NAME']]), width);
    }
  }
}
