/**
 * CSV as spreadsheets save it. Rows often become resources, and a row that is lost is a resource that is deleted. So
 * only empty rows and a title are passed over, and anything else that does not fit the header is an error.
 */
import { createRequire } from 'node:module';
import type * as papaparse from 'papaparse';
import { withoutByteOrderMark } from '../core/text.js';
import { mappingOf, type Json } from '../core/value.js';
import { DataError } from './function-error.js';

const require = createRequire(import.meta.url);

/** In the order of preference, where two fit equally well. */
const SEPARATORS = ['\t', ';', ',', '|'];
/** Excel's way to name the separator, on the first line. */
const SEPARATOR_LINE = /^"?sep=(.)"?[,;\t]*$/im;

export interface CsvOptions {
  readonly separator?: string | undefined;
  /** The line that has the names of the columns. */
  readonly header?: number | undefined;
}

interface Row {
  readonly line: number;
  readonly cells: readonly string[];
  readonly hasBadQuotes: boolean;
}

const filledIn = ({ cells }: Row): number => cells.filter((cell) => cell !== '').length;

/** The library takes quotes for text if a space stands before them, as in a typed `a, "b"`. */
function tidy(cell: string): string {
  return (/^\s+"([^"]*)"\s*$/.exec(cell)?.[1] ?? cell).trim();
}

/** The rows that are not empty. The first line of `text` has the number `firstLine`. */
function splitRows(text: string, delimiter: string, firstLine: number): Row[] {
  const { parse } = require('papaparse') as typeof papaparse;
  const rows: Row[] = [];
  let [line, offset] = [firstLine, 0];
  parse<string[]>(text, {
    delimiter,
    newline: '\n',
    step({ data, errors, meta }) {
      rows.push({ line, cells: data.map(tidy), hasBadQuotes: errors.length > 0 });
      line += text.slice(offset, meta.cursor).split('\n').length - 1;
      offset = meta.cursor;
    },
  });
  return rows.filter((row) => row.hasBadQuotes || filledIn(row) > 0);
}

/** The library's own guess goes by the first ten rows, and a title misleads it. This takes what splits the most rows. */
function splitBest(text: string, firstLine: number): Row[] {
  const attempts = SEPARATORS.filter((separator) => separator === ',' || text.includes(separator)).map((separator) => {
    const rows = splitRows(text, separator, firstLine);
    const split = rows.filter(({ cells }) => cells.length > 1);
    const damaged = rows.filter(({ hasBadQuotes }) => hasBadQuotes).length;
    const even = split.filter(({ cells }) => cells.length === split[0]?.cells.length).length;
    return { rows, split: split.length, even, damaged };
  });
  attempts.sort((a, b) => b.split - a.split || b.even - a.even || a.damaged - b.damaged);
  return attempts[0]?.rows ?? [];
}

function checkHeader({ cells, line }: Row): void {
  const repeated = cells.find((name, index) => name !== '' && cells.indexOf(name) < index);
  if (repeated === undefined) return;
  const hint = 'Give each column a name of its own. The first row must hold the names.';
  throw new DataError(`two columns are named ${JSON.stringify(repeated)}`, line, hint);
}

function recordOf({ cells, line }: Row, header: Row): Json {
  const names = header.cells;
  const orHeader = `If the names of the columns are not on line ${header.line}, give their line: $fromCsv(text, { 'header': ${line} }).`;
  const unnamed = cells.findIndex((cell, index) => cell !== '' && !names[index]);
  if (unnamed >= 0) {
    const hint = `Name the column, or put double quotes around a value that holds the separator. ${orHeader}`;
    throw new DataError(`column ${unnamed + 1} has a value, but no name on line ${header.line}`, line, hint);
  }
  const missing = names.slice(cells.length).find((name) => name !== '');
  if (missing !== undefined) {
    const hint = 'Give every row a separator for each column, also for an empty one. Remove notes below the table.';
    throw new DataError(`the row ends before the column ${JSON.stringify(missing)}`, line, hint);
  }
  return mappingOf(names.flatMap((name, index) => (name === '' ? [] : [[name, cells[index] ?? ''] as const])));
}

/** A mapping for each row, by the names in the header. Every value is text. */
export function fromCsv(written: string, options: CsvOptions = {}): Json[] {
  const lines = withoutByteOrderMark(written).split(/\r\n?|\n/);
  const named = SEPARATOR_LINE.exec(lines[0] ?? '')?.[1];
  const firstLine = options.header ?? (named ? 2 : 1);
  const text = lines.slice(firstLine - 1).join('\n');
  const separator = options.separator ?? named;
  const rows = separator ? splitRows(text, separator, firstLine) : splitBest(text, firstLine);

  const damaged = rows.find(({ hasBadQuotes }) => hasBadQuotes);
  if (damaged) {
    const hint = 'Put double quotes around the whole value, and write a quote inside it twice: "a ""b"" c".';
    throw new DataError('a quote is not closed where its value ends', damaged.line, hint);
  }
  // A title fills one cell. So does every row of a table with one column.
  const firstWide = rows.findIndex((row) => filledIn(row) > 1);
  const titles = options.header === undefined ? Math.max(0, firstWide) : 0;
  const [header, ...body] = rows.slice(titles);
  if (!header) {
    const hint = 'Start with a row of column names. For a table with no rows, keep that row alone.';
    throw new DataError('there is no header', firstLine, hint);
  }
  if (titles > 0 && body.length === 0) {
    const hint = `If it is the header, say so: $fromCsv(text, { 'header': ${header.line} }). If it is one value, put it in double quotes.`;
    throw new DataError('only the last row has several columns', header.line, hint);
  }
  checkHeader(header);
  return body.map((row) => recordOf(row, header));
}
