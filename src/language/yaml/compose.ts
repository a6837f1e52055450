import { Composer, CST, Lexer, Parser, type Document, type YAMLError } from 'yaml';
import { MAX_DEPTH } from './limits.js';
import { findTypos, type Typo } from './typos.js';

/** What one pass of the YAML library found. */
export interface Composed {
  readonly documents: readonly Document.Parsed[];
  /** The earliest error. Later ones are mostly its consequences. */
  readonly error: YAMLError | undefined;
  readonly typos: readonly Typo[];
  /** The offset of the first quote or bracket that is not closed. The library only reports where it gave up. */
  readonly unclosedAt: number | undefined;
  /** Set if reading stopped here, before the library's recursion could overflow the stack. */
  readonly tooDeepAt: number | undefined;
}

// Every scalar stays text, and the library's own check for repeated keys takes quadratic time.
const OPTIONS = { schema: 'failsafe', resolveKnownTags: false, merge: false, uniqueKeys: false } as const;
// The parser's stack also holds the document and the scalar being read.
const MAX_STACK = MAX_DEPTH + 3;

/** Watches the lexer's tokens for what the library does not report, or reports in the wrong place. */
class Watcher {
  readonly typos: Typo[] = [];
  unclosedAt: number | undefined;
  readonly #text: string;
  readonly #brackets: number[] = [];
  #next: 'token' | 'plain' | 'block' = 'token';
  #inBlockHeader = false;
  #startsLine = true;
  #repairedUpTo = 0;

  constructor(text: string) {
    this.#text = text;
  }

  see(source: string, start: number): void {
    if (this.#next !== 'token') {
      if (this.#next === 'plain') this.#seePlain(source, start);
      this.#startsLine = this.#next === 'block';
      this.#next = 'token';
      return;
    }
    const type = CST.tokenType(source);
    if (type === 'space' || type === 'seq-item-ind' || type === 'doc-mode') return;
    if (type === 'scalar') {
      this.#next = this.#inBlockHeader ? 'block' : 'plain';
      this.#inBlockHeader = false;
      return;
    }
    this.#startsLine = type === 'newline';
    if (type === 'block-scalar-header') this.#inBlockHeader = true;
    else if (type === 'flow-map-start' || type === 'flow-seq-start') this.#brackets.push(start);
    else if (type === 'flow-map-end' || type === 'flow-seq-end') {
      const opened = this.#brackets.pop();
      if (opened !== undefined && this.#text[opened] !== (source === ']' ? '[' : '{')) this.unclosedAt ??= opened;
    } else if (type === 'flow-error-end') this.end();
    else if (type === 'single-quoted-scalar' || type === 'double-quoted-scalar') {
      if (source.length === 1 || source.at(-1) !== source[0]) this.unclosedAt ??= start;
    }
  }

  end(): void {
    this.unclosedAt ??= this.#brackets.at(-1);
    this.#brackets.length = 0;
  }

  #seePlain(source: string, start: number): void {
    const token = { start, source, inFlow: this.#brackets.length > 0, startsLine: this.#startsLine };
    for (const typo of findTypos(this.#text, token)) {
      if (typo.start < this.#repairedUpTo) continue;
      this.typos.push(typo);
      this.#repairedUpTo = typo.start + typo.repaired.length;
    }
  }
}

export function compose(text: string): Composed {
  const parser = new Parser();
  const watcher = new Watcher(text);
  const tokens: CST.Token[] = [];
  for (const source of new Lexer().lex(text)) {
    const start = parser.offset;
    watcher.see(source, start);
    for (const token of parser.next(source)) tokens.push(token);
    if (parser.stack.length > MAX_STACK) {
      return { documents: [], error: undefined, typos: watcher.typos, unclosedAt: undefined, tooDeepAt: start };
    }
  }
  watcher.end();
  for (const token of parser.end()) tokens.push(token);

  const documents = [...new Composer(OPTIONS).compose(tokens, true, text.length)];
  let error: YAMLError | undefined;
  for (const each of documents.flatMap(({ errors }) => errors)) if (!error || each.pos[0] < error.pos[0]) error = each;
  return { documents, error, typos: watcher.typos, unclosedAt: watcher.unclosedAt, tooDeepAt: undefined };
}
