import type { Excerpt, ReportedDiagnostic, ShownLocation } from '../index.js';
import { displayWidth, pad, paragraphs } from './columns.js';
import { escapeBlock, escapeLine } from './escape.js';
import { fitLine, shownWidth } from './fit-text.js';
import { countOf } from './phrases.js';
import type { Style, Tone } from './style.js';

const CODE_COLUMN = 65;
/** How much of a very long line is shown on each side of the place. */
const REACH = 120;
const LEAST_ROOM = 20;
const CUT = '...';

// Tabs become spaces in the line and under it alike, so that the marks line up whatever the terminal's tab stops.
const visible = (text: string): string => escapeLine(text.replaceAll('\t', '    '));

/** With a `width`, the lines are cut to fit it, since marks under a line that wraps point at nothing. */
function renderExcerpt({ lines, start, length }: Excerpt, tone: Tone, style: Style, width: number): string[] {
  const last = lines.at(-1);
  if (!last) return [];
  const digits = String(last.line).length;
  const room = Math.max(LEAST_ROOM, width - `   | `.length - digits);
  const inner = room - 2 * CUT.length;
  const fits = last.text.length <= room;
  const marks = Math.min(length, REACH, fits ? room : inner);
  const from = Math.max(0, start - REACH, fits ? 0 : start + marks - inner);
  const upTo = (text: string, most: number): string =>
    text.length <= Math.min(most, REACH)
      ? visible(text)
      : visible(text.slice(0, Math.min(most - CUT.length, REACH))) + CUT;
  const lead = (from > 0 ? CUT : '') + visible(last.text.slice(from, start));
  const marked = visible(last.text.slice(start, start + marks));
  const rest = upTo(last.text.slice(start + marks), room - (from > 0 ? CUT.length : 0) - (start - from) - marks);
  const row = (label: number | '', text: string): string =>
    `  ${style('faint', `${String(label).padStart(digits)} |`)} ${text}`.trimEnd();
  return [
    ...lines.slice(0, -1).map(({ line, text }) => row(line, upTo(text, room))),
    row(last.line, lead + marked + rest),
    row('', ' '.repeat(displayWidth(lead)) + style(tone, '^'.repeat(Math.max(1, displayWidth(marked))))),
  ];
}

function renderPlace(place: Partial<ShownLocation>, note: string, tone: Tone, style: Style, width: number): string[] {
  if (place.file === undefined) return note ? fitLine(`  ${escapeLine(note)}`, width) : [];
  const position = [place.file, place.line, place.column].filter((part) => part !== undefined).join(':');
  const excerpt = place.excerpt ? renderExcerpt(place.excerpt, tone, style, width) : [];
  return [...fitLine(`  ${escapeLine(note ? `${position}   ${note}` : position)}`, width), ...excerpt];
}

function indented(text: string | undefined): string[] {
  return text ? text.split(/\r?\n/).map((line) => `  ${escapeBlock(line)}`.trimEnd()) : [];
}

/** The code ends the last row, in its usual column or as near to it as the width allows. */
function renderTitle(
  { severity, message, code }: ReportedDiagnostic,
  tone: Tone,
  style: Style,
  width: number,
): string[] {
  const tag = `[${escapeLine(code)}]`;
  const rows = fitLine(`${severity}: ${escapeLine(message)}`, width, 2);
  const column = Math.min(CODE_COLUMN, width - tag.length);
  const fits = width === Infinity || shownWidth(rows.at(-1) ?? '') + 2 + tag.length <= width;
  rows.push(pad(`${fits ? rows.pop() : ''}  `, column) + style('faint', tag));
  return rows.map((row, index) => (index === 0 ? style(tone, severity) + row.slice(severity.length) : row));
}

export function renderDiagnostic(diagnostic: ReportedDiagnostic, style: Style, width: number = Infinity): string {
  const { severity, message, address, related = [] } = diagnostic;
  const tone = severity === 'error' ? 'danger' : 'caution';
  // The items of a loop share a line, and only the address tells them apart.
  const owner = address === undefined || message.includes(address) ? '' : `in ${address}`;
  const needsOwner = diagnostic.file === undefined || /[[/]/.test(owner);
  return paragraphs([
    renderTitle(diagnostic, tone, style, width),
    [
      ...renderPlace(diagnostic, needsOwner ? owner : '', tone, style, width),
      ...related.flatMap((place) => renderPlace(place, place.message, 'faint', style, width)),
      ...indented(diagnostic.hint).flatMap((line) => fitLine(line, width)),
    ],
    indented(diagnostic.stack),
  ]);
}

/** Each diagnostic in full, then how many there are. */
export function renderDiagnostics(diagnostics: readonly ReportedDiagnostic[], style: Style, width?: number): string {
  if (diagnostics.length === 0) return '';
  const counts = (['error', 'warning'] as const).flatMap((kind) => {
    const { length } = diagnostics.filter(({ severity }) => severity === kind);
    return length > 0 ? [countOf(length, kind)] : [];
  });
  return [
    ...diagnostics.map((diagnostic) => renderDiagnostic(diagnostic, style, width)),
    `${counts.join(', ')}\n`,
  ].join('\n');
}
