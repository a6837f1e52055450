import type { YAMLError } from 'yaml';
import { error, type Diagnostic } from '../../core/diagnostic.js';
import type { SourceFile, SourceSpan } from '../../core/source.js';
import { listWords } from '../../core/spelling.js';
import { SECRET_SOUNDING } from '../../core/synonyms.js';
import { findMisindented, findMove } from './find-misindented.js';
import { belongsTo, blank, contentLines, type Line } from './lines.js';
import { commentedHeading, lineOutsideText, lostHeading, wrappedText } from './lost-lines.js';
import type { Typo } from './typos.js';

/** A mistake in the user's words. Messages quote no value, since any line may hold a secret. */
export interface Explained {
  readonly diagnostic: Diagnostic;
  /** The text without the block that holds the mistake, to look for more. Undefined if the rest cannot be trusted. */
  readonly rest: string | undefined;
}

interface Cause {
  readonly diagnostic: Diagnostic;
  /** How far its effects reach: the named block around it, or also the lines beside that block, or the whole file. */
  readonly reach: 'block' | 'neighbours' | 'file';
}

const GLUED = /^(?:- +)?[A-Za-z_][\w.-]*(?=:[^\s:])(?!\S*:(?:\s|$))/;
const KEYED = /^(?:- +)?(?:"[^"]*"|'[^']*'|[^\s"'[{][^:]*):(?:\s|$)/;
/** A key in the plural, other than those of the language, most likely holds a list. */
const namesList = (line: Line | undefined): boolean =>
  /^(?!properties|options|resources|outputs|variables|providers|lookups|inputs|tags|labels)\w+s:/.test(
    line?.content ?? '',
  );
const SECTION = /^(?:include|config|inputs|variables|providers|lookups|resources|outputs|functions|policies):/;
const QUOTE_HINT = 'Put quotes around the whole value.';

const alsoOn = (count: number): string =>
  count > 1 ? ` There ${count === 2 ? 'is 1 more such line' : `are ${count - 1} more such lines`} in this file.` : '';

export function missingSpace(span: SourceSpan): Diagnostic {
  return error('missing-space', 'a space is missing after the colon', {
    span,
    hint: 'Write "key: value", with a space after the colon.',
    fix: { span, text: ': ' },
  });
}

export function equalsSign(span: SourceSpan): Diagnostic {
  return error('yaml-syntax', 'YAML sets a value with a colon, not with =', {
    span,
    hint: 'Write "key: value", on this line and on any others like it.',
    concealed: /passw|secret|token|key/i.test(span.file.text.slice(span.start, span.end)),
  });
}

export function otherBraces(span: SourceSpan): Diagnostic {
  return error('yaml-syntax', 'YAML takes these braces for a mapping', {
    span,
    hint: 'An expression has a dollar sign and single braces, as in ${name}. If this is text, put quotes around it.',
  });
}

/** Line numbers, or the marks of a diff or a quoted mail. `span` starts at the left edge. */
export function pastedMargin(span: SourceSpan): Diagnostic | undefined {
  const start = span.file.text.slice(span.start, span.start + 200);
  const mark = /^(?:\d+[.:)]?(?: *\|)?|[+>])(?=[ \t]+(?:- )?[\w-]+:)/.exec(start)?.[0];
  if (!mark) return undefined;
  const what = /^\d/.test(mark) ? 'line number' : `"${mark}"`;
  return error('yaml-syntax', `this line starts with a ${what} that was copied along with it`, {
    span: { ...span, end: span.start + mark.length },
    hint: `Remove the ${what} from the start of each line, and keep the indentation that follows it.`,
    concealed: SECRET_SOUNDING.test(start),
  });
}

/** A line that is indented below no heading, because the heading is a comment, is gone, or has a value. */
function withoutHeading(file: SourceFile, above: Line, noticed: Line, span: SourceSpan): Diagnostic | undefined {
  const comment = commentedHeading(file, above.end, noticed.end, noticed.indent);
  if (comment) return comment;
  if (/^(?!type:)[\w-]+: +\w+:[\w:]+\s*$/.test(above.content) && /^(?:properties|options):/.test(noticed.content)) {
    return error('yaml-syntax', 'the type of a resource needs a line of its own', {
      span: { file, start: above.start + above.indent, end: above.end },
      hint: 'Move the type to the next line, indented, with "type: " before it.',
    });
  }
  const isNamedBlock = /^[\w-]+:\s*(?:\{.*)?$/.test(noticed.content) && !SECTION.test(noticed.content);
  if (above.indent > 0 || !/^(?:name|description|state):/.test(above.content) || !isNamedBlock) return undefined;
  return error('yaml-syntax', 'this line is indented, but has no heading above it', {
    span,
    hint: 'Put the heading of its section above it, at the left edge, such as "resources:" or "config:".',
  });
}

/** A line that was written in another language, or pasted along with something else. */
function foreignLine(content: string, span: SourceSpan): Diagnostic | undefined {
  const syntax = (message: string, hint: string): Diagnostic => error('yaml-syntax', message, { span, hint });
  if (/^(?:\/[/*]|--\s|;|<!--|REM\s)/.test(content))
    return syntax('this is not how YAML writes a comment', 'Start each line of a comment with #.');
  if (/^(?:resource|variable|provider|output|module|data|locals|terraform)\b[^:]*\{\s*$/.test(content)) {
    const hint = 'Under "resources:", write a name, and below it "type:" and "properties:", each line as "key: value".';
    return syntax("this is Terraform's language, not YAML", hint);
  }
  if (/^[\w.-]+ *=/.test(content)) return equalsSign(span);
  if (/^(?:\.{3}|…)\s*$/.test(content))
    return syntax('these dots stand for lines that an example left out', 'Remove this line.');
  if (/^(?:(?:[$>] *)?drystone [a-z][^:]*|ya?ml|copy(?: code)?)\s*$/i.test(content))
    return syntax('this line was copied along with an example, and is not YAML', 'Remove this line.');
  if (/^[*•–—]\s/.test(content))
    return syntax('this item does not start with a plain dash', 'Start each item of a list with "- ".');
  if (/^[\]}],?\s*$/.test(content))
    return syntax('this bracket closes nothing', 'Remove it. In YAML, a block ends where its indentation does.');
  return undefined;
}

/** Blames the line that is out of place, which is often above the one where YAML gave up. */
function misindented(lines: readonly Line[], noticed: Line, whole: (line: Line) => SourceSpan): Cause {
  const move = findMove(lines, noticed);
  const block = move && move.line !== noticed ? undefined : findMisindented(lines, noticed);
  const line = block ?? move?.line ?? noticed;
  const [indent, ...others] = block ? [noticed.indent] : (move?.indents ?? []);
  const span = whole(line);
  const comment = commentedHeading(span.file, lines[lines.indexOf(line) - 1]?.end ?? 0, line.end, line.indent);
  if (comment) return { diagnostic: comment, reach: 'file' };
  const count =
    indent === undefined
      ? ''
      : `It starts with ${line.indent} spaces, where ${listWords([indent, ...others].map(String), 'or')} would fit.${block || move?.count !== 1 ? ' Move the lines that go with it too.' : ''} `;
  const isEarlier = line !== noticed;
  const isSure = indent !== undefined && others.length === 0 && !block && move?.count === 1;
  const message = `the indentation of this line does not fit the lines ${isEarlier ? 'around' : 'above'} it`;
  const diagnostic = error('yaml-syntax', message, {
    span,
    related: isEarlier ? [{ message: 'it does not line up with this line', span: whole(noticed) }] : undefined,
    hint: `${count}Keys that belong together start in the same column. Indent further only below a key that has no value on its own line.`,
    fix: isSure ? { span: { ...span, start: line.start, end: span.start }, text: ' '.repeat(indent) } : undefined,
  });
  return { diagnostic, reach: isEarlier ? 'file' : 'neighbours' };
}

export function curlyQuotes(span: SourceSpan): Diagnostic {
  return error('curly-quotes', 'this value has curly quotes around it, which YAML takes as part of the text', {
    span,
    hint: `Type straight quotes (" or ') instead. To keep the curly ones as text, put straight ones around them.`,
  });
}

/** One message for the file, because text pasted from a web page has them on every line. */
export function invisibleSpaces(file: SourceFile, typos: readonly Typo[], lineCount: number): Diagnostic[] {
  return typos.slice(0, 1).map(({ start, repaired }) => {
    const at = start + file.text.slice(start, start + repaired.length).search(/[^ \t]/);
    const code = file.text.charCodeAt(at).toString(16).toUpperCase().padStart(4, '0');
    const what = ['00A0', '2007', '202F'].includes(code) ? 'a non-breaking space' : 'an invisible character';
    return error('invisible-character', `this line has ${what} (U+${code}) where only an ordinary space can be`, {
      span: { file, start: at, end: at + 1 },
      hint: `It often comes with text copied from a web page or a document. Delete it and type a space.${alsoOn(lineCount)}`,
    });
  });
}

function unclosed(file: SourceFile, text: string, start: number, line: Line): Diagnostic {
  const opener = text.charAt(start);
  const span = { file, start, end: start + 1 };
  const closer = { '[': ']', '{': '}' }[opener];
  if (closer) {
    return error('yaml-syntax', `this ${opener} is never closed`, {
      span,
      hint: `Add the ${closer} that ends it. If it goes on over several lines, indent them further than its key.`,
    });
  }
  const curly = text.slice(start, line.end).search(/[’”“]\s*$/);
  if (curly >= 0) return curlyQuotes({ file, start, end: start + curly + 1 });
  return error('yaml-syntax', 'this quote is never closed', {
    span,
    hint: `Add the ${opener} that ends the text. If it goes on over several lines, indent them further than its key.`,
  });
}

/** Mistakes inside one value, which quotes or brackets put right. */
function withinValue({ code, message }: YAMLError, span: SourceSpan, line: Line): Diagnostic | undefined {
  const before = line.content.slice(0, span.start - line.start - line.indent);
  if (code === 'BAD_DQ_ESCAPE') {
    return error('yaml-syntax', 'inside double quotes, a backslash starts a special character such as \\n', {
      span,
      hint: 'Use single quotes around this text, or write each backslash twice.',
    });
  }
  if (code === 'BAD_SCALAR_START' || code === 'BAD_ALIAS' || message.startsWith('Block scalar header')) {
    return error('needs-quotes', 'this value starts with a character that means something to YAML', {
      span,
      hint: span.file.text[span.start] === '`' ? 'Remove the backticks, or use straight quotes instead.' : QUOTE_HINT,
    });
  }
  if (message.includes('at node end') || message.startsWith('Missing ,')) {
    if (/["'\]}]$/.test(before.trimEnd()) && /^[,;]\s*(?:#|$)/.test(line.content.slice(before.length))) {
      const hint = 'Remove it, on this line and on any others like it. In YAML, the end of the line ends the value.';
      return error('yaml-syntax', 'a comma or semicolon follows this value', { span, hint });
    }
    if (/(?::|^-)\s+\{+\s*[\w.]+\s*\}+\s*$/.test(before)) return otherBraces(span);
    if (/'.*\w'$/.test(before) && !before.includes('${')) {
      const hint = 'Put double quotes around a text that holds an apostrophe.';
      return error('needs-quotes', 'the quotes around this value end before the value does', { span, hint });
    }
    if (/["']$/.test(before)) {
      return error('needs-quotes', 'the quotes around this value end before the value does', {
        span,
        hint: `Inside double quotes use single ones, and the other way round: "\${stack = 'prod'}".`,
      });
    }
    if (message.includes('at node end')) {
      return error('needs-quotes', 'more text follows a closing quote or bracket', { span, hint: QUOTE_HINT });
    }
  }
  if (message.startsWith('Missing ,') || code === 'BLOCK_IN_FLOW') {
    return error('yaml-syntax', 'a comma is missing inside [ ] or { }', {
      span,
      hint: 'Put a comma between the items. Text that holds ": " needs quotes around it.',
    });
  }
  return undefined;
}

function causeOf(file: SourceFile, text: string, lines: Line[], found: YAMLError, unclosedAt?: number): Cause {
  const indexAt = (offset: number): number =>
    Math.max(
      0,
      lines.findLastIndex(({ start }) => start <= offset),
    );
  const lineAt = (offset: number): Line => lines[indexAt(offset)] ?? { start: 0, end: 0, indent: 0, content: '' };
  const whole = ({ start, indent, content }: Line): SourceSpan => {
    return { file, start: start + indent, end: start + indent + content.trimEnd().length };
  };
  const [from, to] = found.pos;
  const line = lineAt(from);
  const last = lineAt(Math.max(from, to - 1));
  const involved = lines.slice(indexAt(from), indexAt(last.start) + 1);

  const tabbed = involved.find(({ content }) => content.startsWith('\t'));
  if (tabbed || found.code === 'TAB_AS_INDENT') {
    const start = tabbed ? tabbed.start + tabbed.indent : from;
    const count = lines.filter(({ content }) => content.startsWith('\t')).length;
    const diagnostic = error('tab-indentation', 'this line is indented with a tab, and YAML takes only spaces', {
      span: { file, start, end: start + 1 },
      hint: `Replace each tab with spaces, two for each level.${alsoOn(count)}`,
    });
    return { diagnostic, reach: 'file' };
  }
  if (line.content.startsWith('```')) {
    const hint = 'Delete each line that starts with ```. They mark code on a web page, and are not part of it.';
    const message = 'this line is a Markdown code fence, not YAML';
    return { diagnostic: error('yaml-syntax', message, { span: whole(line), hint }), reach: 'file' };
  }
  if (/^(?:<{7}|={7}|>{7})/.test(line.content)) {
    const hint = 'Keep one of the two versions, and delete the lines with <<<<<<<, ======= and >>>>>>>.';
    const message = 'this file holds an unresolved merge conflict';
    return { diagnostic: error('yaml-syntax', message, { span: whole(line), hint }), reach: 'file' };
  }
  if (unclosedAt !== undefined && unclosedAt <= last.end) {
    return { diagnostic: unclosed(file, text, unclosedAt, lineAt(unclosedAt)), reach: 'block' };
  }

  const outside = lineOutsideText(file, lines, line);
  if (outside) return { diagnostic: outside, reach: 'file' };

  const first = lines.find(({ content }) => content !== '---');
  if (
    first &&
    line.indent === 0 &&
    KEYED.test(line.content) &&
    KEYED.test(first.content) &&
    found.message.includes('at node end')
  ) {
    const isOut = first.indent > 0 || first.content.startsWith('- ');
    const details = { span: whole(first), hint: 'Remove the spaces, and any dash, before its key.' };
    if (isOut)
      return { diagnostic: error('yaml-syntax', 'the first line must start at the left edge', details), reach: 'file' };
  }
  const foreign = (line.indent === 0 ? pastedMargin(whole(line)) : undefined) ?? foreignLine(line.content, whole(line));
  if (foreign) return { diagnostic: foreign, reach: 'file' };

  const span = { file, start: from, end: Math.max(from, Math.min(to, line.end)) };
  const inValue = withinValue(found, span, line);
  if (inValue) return { diagnostic: inValue, reach: 'block' };

  // A line with no key of its own runs into the next one, so the library may blame either.
  const previous = lines[indexAt(from) - 1];
  for (const each of previous && previous.indent <= line.indent ? [...involved, previous] : involved) {
    const key = GLUED.exec(each.content)?.[0];
    if (key === undefined || (each === previous && key.startsWith('-'))) continue;
    const start = each.start + each.indent + key.length;
    return { diagnostic: missingSpace({ file, start, end: start + 1 }), reach: 'block' };
  }

  // The library blames the value, whether the second key is on its line or is indented too far on a later one.
  const hasKeyInValue = found.code === 'BLOCK_AS_IMPLICIT_KEY' && from > line.start + line.indent;
  const spills = hasKeyInValue && !/:(?:\s|$)/.test(text.slice(from, line.end).replace(/\s#.*/, ''));
  if (hasKeyInValue && !spills) {
    const hint = /^type: +\w+(?:: *\w+)+\s*$/.test(line.content)
      ? 'Write the type with no spaces in it, as in aws:s3:Bucket.'
      : `${QUOTE_HINT} A key needs a line of its own.`;
    const details = { span: { ...span, end: whole(line).end }, hint };
    const message = 'this value holds a colon and a space, which YAML takes for another key';
    return { diagnostic: error('needs-quotes', message, details), reach: 'block' };
  }
  if (/^-[^\s-]/.test(line.content)) {
    const details = { span: whole(line), hint: 'Write "- item", with a space after the dash.' };
    return { diagnostic: error('missing-space', 'a space is missing after the dash', details), reach: 'block' };
  }
  const peer = lines.slice(0, indexAt(from)).findLast(({ indent }) => indent <= line.indent);
  const isItem = ({ content }: Line): boolean => /^-(?:\s|$)/.test(content);
  if (previous && /: +[|>][+-]?\s*$/.test(previous.content) && previous.indent >= line.indent) {
    const details = { span: whole(line), hint: 'Indent each line of the text further than the key above it.' };
    return { diagnostic: error('yaml-syntax', 'this text is not indented below its key', details), reach: 'file' };
  }
  if (!spills && peer?.indent === line.indent && isItem(peer) !== isItem(line)) {
    // One item and then keys in its column: the dash is the odd one out.
    const before = lines.slice(0, lines.indexOf(peer)).findLast(({ indent }) => indent <= peer.indent);
    const isOnlyItem =
      isItem(peer) &&
      (KEYED.test(peer.content) || before?.content.startsWith('outputs:') === true) &&
      before?.indent !== peer.indent &&
      (peer.content.startsWith('- type:') || !namesList(before));
    const diagnostic = error('yaml-syntax', 'lines with a dash and lines without one stand in the same column', {
      span: whole(isOnlyItem ? peer : line),
      hint: isItem(line)
        ? 'Remove the dash. Only the items of a list have one, below a key that has no value on its own line.'
        : isOnlyItem && !KEYED.test(peer.content)
          ? 'Each output needs a name. Write "name: value", with no dash.'
          : isOnlyItem
            ? 'If this is no list, remove the dash. If it is, indent the next keys to line up with the first one after the dash.'
            : 'If this is another item, start it with "- ". If it is part of the item above, indent it two spaces further.',
    });
    return { diagnostic, reach: 'neighbours' };
  }
  const isAboutKey = found.code === 'MULTILINE_IMPLICIT_KEY' || found.message.startsWith('Implicit map keys');
  if (isAboutKey && !KEYED.test(line.content) && !line.content.startsWith('- ')) {
    const wrapped = wrappedText(file, previous, line);
    if (wrapped) return { diagnostic: wrapped, reach: 'file' };
    const hint = 'Write "key: value", or start the line with # to make it a comment.';
    const message = 'this line has no colon after its key';
    return { diagnostic: error('yaml-syntax', message, { span: whole(line), hint }), reach: 'block' };
  }
  if (spills || isAboutKey || found.code === 'BAD_INDENT' || from <= line.start + line.indent) {
    const noticed = spills ? (lines.find((each) => each.start > from && KEYED.test(each.content)) ?? last) : line;
    // The library may point at a comment that stands before the line.
    const at = lines.indexOf(noticed) + (from >= noticed.end ? 1 : 0);
    const [above, below] = [lines[at - 1], lines[at]];
    const isDeeper = above && below && above.indent < below.indent;
    const headless = isDeeper && (withoutHeading(file, above, below, whole(below)) ?? lostHeading(file, lines, at));
    return headless ? { diagnostic: headless, reach: 'file' } : misindented(lines, noticed, whole);
  }
  if (/^[\w-]+: +[|>][+-]? +[^\s#]/.test(line.content)) {
    const hint = 'Move the text to the next line, and indent it further than its key.';
    return {
      diagnostic: error('yaml-syntax', 'text cannot follow | or > on the same line', { span, hint }),
      reach: 'block',
    };
  }
  const hint =
    'Check the commas, brackets and quotes on this line. Text with special characters needs quotes around it.';
  return { diagnostic: error('yaml-syntax', 'this cannot be read as YAML', { span, hint }), reach: 'block' };
}

/** Blanks the resource, or other named block, that holds `offset`. */
function withoutBlock(text: string, lines: Line[], offset: number, reach: Cause['reach']): string | undefined {
  const index = lines.findLastIndex(({ start }) => start <= offset);
  const outward = lines.slice(index, index + 1);
  for (const line of lines.slice(0, index).reverse()) {
    if (line.indent < (outward.at(-1)?.indent ?? 0)) outward.push(line);
  }
  if (reach === 'neighbours') outward.shift();
  const head = outward.at(-2) ?? outward[0];
  if (!head || reach === 'file') return undefined;
  const end = lines.find((line) => line.start > offset && !belongsTo(line, head))?.start ?? text.length;
  return text.slice(0, head.start) + blank(text.slice(head.start, end)) + text.slice(end);
}

/** `text` is the file's text as it was parsed, with typos repaired and earlier mistakes blanked. */
export function explainSyntax(file: SourceFile, text: string, found: YAMLError, unclosedAt?: number): Explained {
  const lines = contentLines(text);
  const { diagnostic, reach } = causeOf(file, text, lines, found, unclosedAt);
  const rest = withoutBlock(text, lines, diagnostic.span?.start ?? 0, reach);
  return { diagnostic, rest: rest === text ? undefined : rest };
}
