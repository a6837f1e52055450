import { listWords } from '../core/spelling.js';
import type { ExplainedField, ExplainedType, ExplainedWord, Explanation } from '../index.js';
import { alignRows, columnWidth, pad, paragraphs } from './columns.js';
import { escapeBlock, escapeLine } from './escape.js';
import { fitText } from './fit-text.js';
import { formatValue } from './format-value.js';
import type { Style } from './style.js';

/** So many matches and the advice below them fit a small window. */
const BEST_MATCHES = 12;
/** Below the meaning of a word in the language, the matches only show that there are some. */
const FEW_MATCHES = 4;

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
    const facts = [
      escapeLine(field.type),
      field.secret ? 'secret' : '',
      ...factsOf(field),
      field.more ? 'has more inside' : '',
    ].filter(Boolean);
    return [`  ${pad(escapeLine(field.name), width)}   ${facts.join('; ')}`, ...linesOf(field.description, '      ')];
  });
}

function usage({ sections }: ExplainedType): string[] {
  if (sections.includes('policies')) return ['It checks plans, so it goes under policies.'];
  if (!sections.includes('lookups')) return [];
  if (!sections.includes('resources')) return ['It reads something that exists, so it goes under lookups.'];
  return ['Under lookups, it reads one that exists.'];
}

/** The fields that must be given. One inside an optional mapping is needed only if that mapping is there. */
function requiredOf(fields: readonly ExplainedField[]): ExplainedField[] {
  const optional = new Set(fields.filter(({ required }) => !required).map(({ name }) => name));
  return fields.filter(({ name }) => {
    const steps = name.split('.');
    return steps.every(
      (_, last) =>
        !optional.has(
          steps
            .slice(0, last + 1)
            .join('.')
            .replace(/\[\]$/, ''),
        ),
    );
  });
}

function renderType(type: ExplainedType, style: Style, width: number | undefined): string {
  const prose = (lines: string[]): string => fitText(paragraphs([lines]), width);
  const titled = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [style('strong', title), ...lines] : [];
  const inputs = (title: string, fields: readonly ExplainedField[] = []): string =>
    prose(titled(title, fieldRows(fields, inputFacts)));
  const outputs = (title: string, fields: readonly ExplainedField[] = []): string =>
    prose(
      titled(
        title,
        fieldRows(fields, () => []),
      ),
    );
  // An example is not indented or wrapped, so that it can be pasted as it is.
  const example = (title: string, text: string | undefined): string => paragraphs([titled(title, linesOf(text))]);

  const { lookup, install } = type;
  const name = escapeLine(type.name);
  const deeper = [...type.inputs, ...type.outputs].find(({ more }) => more)?.name.replace(/\[\]|\.\*/g, '');
  const more = deeper
    ? prose([`To see more of a property, add its path: drystone explain ${name}.${escapeLine(deeper)}`])
    : '';
  if (type.path !== undefined) {
    const parts = [inputs(`A property of ${name}:`, type.inputs), outputs(`An output of ${name}:`, type.outputs), more];
    return parts.filter(Boolean).join('\n');
  }
  const noun = type.sections.includes('policies') ? 'settings' : 'properties';
  const required = requiredOf(type.inputs);
  const optional = type.inputs.filter((field) => !required.includes(field));
  const own = new Set(
    [...type.outputs, ...(type.inputs.some(({ more }) => more) ? type.inputs : [])].map((field) => field.name),
  );
  return [
    prose([style('strong', name), ...linesOf(type.description), ...usage(type), ...linesOf(type.advice)]),
    inputs(`Required ${noun}:`, required),
    example('Example:', type.example),
    prose([
      `To write ${type.example ? 'this' : 'an example'} into the program: drystone add ${name} NAME`,
      ...(install ? [`To see its properties, add its provider: ${escapeLine(install)}`] : []),
    ]),
    inputs(`Optional ${noun}:`, optional),
    outputs('Outputs:', type.outputs),
    inputs('As a lookup, it takes:', lookup?.inputs),
    example('As a lookup:', lookup?.example),
    outputs(
      'As a lookup, it also gives:',
      lookup?.outputs.filter((field) => !own.has(field.name)),
    ),
    more,
  ]
    .filter(Boolean)
    .join('\n');
}

function renderList({ query, matches, language }: Extract<Explanation, { kind: 'list' }>, style: Style): string {
  const firstSentence = (text: string): string => text.trim().split(/(?<=\.)\s|\n/, 1)[0] ?? '';
  const rowsOf = (some: typeof matches): string[] =>
    alignRows(
      some.map(({ name, description }) => [name, firstSentence(description)].map(escapeLine)),
      '',
    );
  if (language) {
    if (matches.length === 0) return '';
    const all =
      matches.length > FEW_MATCHES
        ? [`To see all ${matches.length}: drystone explain types ${escapeLine(query ?? '')}`]
        : [];
    return paragraphs([
      [style('strong', 'Types and error codes with this word:'), ...rowsOf(matches.slice(0, FEW_MATCHES)), ...all],
    ]);
  }
  const best = query === undefined ? matches : matches.slice(0, BEST_MATCHES);
  const rest = matches.slice(best.length);
  const installs = new Map(best.flatMap(({ name, install }) => (install ? [[install, name.split('_')[0]]] : [])));
  return paragraphs([
    rowsOf(best),
    [
      ...(query === undefined
        ? [
            'To search these and thousands of other types: drystone explain WORD',
            'To list the keys and functions: drystone explain language',
          ]
        : []),
      'For more about one of these: drystone explain NAME',
      'To write one into the program, with its provider: drystone add TYPE NAME',
      ...[...installs].map(([command, prefix]) => escapeLine(`The ${prefix}_ types need their provider: ${command}`)),
    ],
    rest.length > 0 ? [style('strong', 'Other matches:'), ...rowsOf(rest)] : [],
  ]);
}

function renderWord(word: ExplainedWord, style: Style, width: number | undefined): string {
  const { name, place, description, allowed, contains, example } = word;
  const prose = [
    `${style('strong', name)}   ${style('faint', place)}`,
    ...linesOf(description, '  '),
    ...(allowed ? [`  One of ${listWords(allowed.map(formatValue), 'or', Infinity)}.`] : []),
    ...(contains ? [`  ${description && 'Inside it: '}${contains.join(', ')}`] : []),
  ];
  return [fitText(paragraphs([prose]), width), paragraphs([linesOf(example, '    ')])].filter(Boolean).join('\n');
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
      const words = (explanation.language ?? []).map((word) => renderWord(word, style, width));
      return [...words, fitText(renderList(explanation, style), width)].filter(Boolean).join('\n');
    }
  }
}
