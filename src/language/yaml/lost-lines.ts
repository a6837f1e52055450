/** Lines that look badly written or badly indented, because a line break was added or a line above them is gone. */
import { error, type Diagnostic } from '../../core/diagnostic.js';
import type { SourceFile, SourceSpan } from '../../core/source.js';
import { OPTION_NAMES } from '../program/program.js';
import type { Line } from './lines.js';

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
