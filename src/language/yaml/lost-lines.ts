/** Lines that look badly written or badly indented, because a line break was added or a line above them is gone. */
import { error, type Diagnostic } from '../../core/diagnostic.js';
import type { SourceFile, SourceSpan } from '../../core/source.js';
import { OPTION_NAMES } from '../program/program.js';
import { contentLines, type Line } from './lines.js';

const PROSE = /^(?:- +)?([\w-]+): +[^\s"'[{|>#][^\s#]* [^#]+$/;
const RESOURCE_KEY = /^(?:type|properties|options|when|forEach|description)$/;

const keyOf = ({ content }: Line): string | undefined => /^([\w-]+):(?:\s|$)/.exec(content)?.[1];
const spanOf = (file: SourceFile, { start, indent, end }: Line): SourceSpan => ({ file, start: start + indent, end });

/** `line` has no key. It is the rest of the sentence on the line above, if it reads like one. */
export function wrappedText(file: SourceFile, above: Line | undefined, line: Line): Diagnostic | undefined {
  const key = above && PROSE.exec(above.content)?.[1];
  if (!key || !/^\r?\n$/.test(file.text.slice(above.end, line.start))) return undefined;
  const words = line.content.trim().split(/ +/).length;
  const isAtMargin = line.indent === 0 && above.indent > 0;
  if (words < (isAtMargin ? 2 : 3) && !/[.!?]\s*$/.test(line.content)) return undefined;
  return error('yaml-syntax', 'this line has no key, and looks like the rest of the text above it', {
    span: spanOf(file, line),
    hint: `Join it to that line, or indent it further than "${key}:". If it is a setting of its own, write "key: value".`,
    fix: { span: { file, start: above.end, end: line.start + line.indent }, text: ' ' },
  });
}

/** The line at `at` is indented further than the one above. That is right if its resource lacks a heading for it. */
export function lostHeading(file: SourceFile, lines: readonly Line[], at: number): Diagnostic | undefined {
  const [above, line] = [lines[at - 1], lines[at]];
  const key = line && keyOf(line);
  if (!above || !key || RESOURCE_KEY.test(key) || line.indent - above.indent < 2) return undefined;
  const start = lines.findLastIndex(({ indent }, index) => index < at && indent < above.indent);
  const end = lines.findIndex(({ indent }, index) => index > at && indent < above.indent);
  const peers = lines.slice(start + 1, end < 0 ? undefined : end).filter(({ indent }) => indent === above.indent);
  const heading = (OPTION_NAMES as readonly string[]).includes(key) ? 'options' : 'properties';
  const isResource = peers.some(({ content }) => /^type: +\S*[:_/]/.test(content));
  if (!isResource || peers.some((peer) => keyOf(peer) === heading)) return undefined;
  const lineBreak = file.text.includes('\r\n') ? '\r\n' : '\n';
  return error('yaml-syntax', `the line "${heading}:" is missing above this line`, {
    span: spanOf(file, line),
    hint: `Add the line "${heading}:" above it, lined up with "type:".`,
    fix: {
      span: { file, start: line.start, end: line.start },
      text: `${' '.repeat(above.indent)}${heading}:${lineBreak}`,
    },
  });
}

/** The text that `line` follows, if that is a block after `|` or `>`: its key's line, and its own indentation. */
function textAbove(lines: readonly Line[], line: Line): { head: Line; indent: number } | undefined {
  const before = lines.filter(({ start }) => start < line.start);
  const at = before.findLastIndex(({ content }) => /^[\w-]+: +[|>][+-]?\s*(?:#.*)?$/.test(content));
  const [head, first] = [before[at], before[at + 1]];
  if (!head || !first || first.indent <= head.indent || line.indent >= first.indent) return undefined;
  return before.slice(at + 1).every(({ indent }) => indent >= first.indent)
    ? { head, indent: first.indent }
    : undefined;
}

/** A line that does not read like a key, and stands too far left to be part of the block of text above it. */
export function lineOutsideText(file: SourceFile, lines: readonly Line[], line: Line): Diagnostic | undefined {
  const text = textAbove(lines, line);
  if (!text || /^(?:- +)?[a-z][\w.-]*:(?!\/\/)/.test(line.content)) return undefined;
  const next = lines[lines.indexOf(line) + 1];
  const isHeading = /^[\w-]+\s*$/.test(line.content) && next?.indent === line.indent + 2 && keyOf(next) !== undefined;
  if (isHeading || (line.indent === text.head.indent && /^[\w.-]+ *=/.test(line.content))) return undefined;
  const span = spanOf(file, line);
  return error('yaml-syntax', `this line is not indented as far as the text of "${keyOf(text.head)}" above it`, {
    span,
    hint: `If it is part of that text, start it with ${text.indent} spaces, and do the same for the rest of the text. If it is a setting of its own, write "key: value".`,
    fix: { span: { file, start: line.start, end: span.start }, text: ' '.repeat(text.indent) },
  });
}

/** The same for a line that YAML could read, because it holds a colon. */
export function keyOutsideText({ file, start }: SourceSpan): Diagnostic | undefined {
  // It must read like a sentence. A heading such as `Outputs:` is a misspelt key.
  if (!/^[A-Z][^:\n]*: +[^\s#[{]/.test(file.text.slice(start, start + 200))) return undefined;
  const lines = contentLines(file.text);
  const line = lines.find((one) => one.start + one.indent === start);
  return line && lineOutsideText(file, lines, line);
}

/** A heading between the two offsets that is a comment, while the line below it, in the column `indent`, is not. */
export function commentedHeading(file: SourceFile, from: number, to: number, indent: number): Diagnostic | undefined {
  const headings = file.text.slice(from, to).matchAll(/^( *)# *[\w-]+: *(?=(?:\r?\n)+( *)[^\s#])/gm);
  const found = [...headings].findLast(([, own = '', below = '']) => own.length < indent && below.length === indent);
  if (!found) return undefined;
  const start = from + found.index;
  const isResource = /^\s*type: +\S*[:_/]/.test(file.text.slice(start + found[0].length));
  const off = isResource ? ' To switch the resource off, remove the # and add "when: false" beside its "type:".' : '';
  return error('yaml-syntax', 'this line is a comment, so the lines below it have no heading', {
    span: { file, start, end: start + found[0].length },
    hint: `Remove the # and the space after it, or put a # before the lines that go with it too.${off}`,
  });
}
