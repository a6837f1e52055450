import { wrapLine } from '../wrap-line.js';
import type { Entry, Item, Topic } from './plan-outline.js';
import { editText, type Key, type Size } from './view.js';

interface Row {
  readonly text: string;
  readonly entry: Entry;
  readonly parent: Entry | undefined;
}

export interface Filter {
  readonly topic: Topic | undefined;
  readonly search: string;
  /** True while the user is typing the search text. */
  readonly searching: boolean;
}

/** The part of the outline that is in view. */
export interface Page extends Filter {
  readonly rows: readonly string[];
  /** An index into `rows`. */
  readonly cursor: number;
  readonly above: number;
  readonly below: number;
}

/** The width of the margin on the left that holds the cursor. */
const GUTTER = 2;

function itemsOf(entries: readonly Entry[]): Item[] {
  return entries.flatMap((entry) => (entry.kind === 'item' ? [entry] : itemsOf(entry.children)));
}

/** Moves through an outline, folds it, searches it and filters it. Rows are laid out again only when they change. */
export class OutlineBrowser {
  #entries: readonly Entry[];
  readonly #opened = new Map<string, boolean>();
  #topic: Topic | undefined;
  #search = '';
  #searching = false;
  #showDefaults: boolean;
  #size: Size = { columns: 80, rows: 24 };
  #rows: readonly Row[] = [];
  #outdated = true;
  #cursor = 0;
  #top = 0;

  constructor(entries: readonly Entry[] = [], showDefaults = false) {
    this.#showDefaults = showDefaults;
    this.#entries = entries;
  }

  get filter(): Filter {
    return { topic: this.#topic, search: this.#search, searching: this.#searching };
  }

  /** Replaces the outline, and keeps the cursor on the same entry. */
  show(entries: readonly Entry[]): void {
    this.#entries = entries;
    this.#outdated = true;
  }

  /** Handles a key, or returns false to leave it to the caller. Letters are only handled during a search. */
  press(key: Key): boolean {
    const row = this.#layOut()[this.#cursor];
    const stride = Math.max(1, this.#size.rows - 1);
    const moves = new Map(Object.entries({ up: -1, down: 1, pageup: -stride, pagedown: stride }));
    const move = moves.set('home', -Infinity).set('end', Infinity).get(key.name);
    if (move !== undefined) this.#cursor = Math.max(0, Math.min(this.#rows.length - 1, this.#cursor + move));
    else if (key.name === 'tab') this.#nextTopic();
    else if (key.name === 'left' || key.name === 'right') this.#fold(row, key.name === 'right');
    else if (this.#searching) this.#editSearch(key);
    else if (key.text === ' ') this.#fold(row, row !== undefined && !this.#isOpen(row.entry));
    else if (key.text === '*') {
      this.#showDefaults = !this.#showDefaults;
      this.#outdated = true;
    } else if (key.text === '/') {
      this.#searching = true;
      this.#setFilter(this.#topic, '');
    } else return false;
    return true;
  }

  page(size: Size): Page {
    if (size.columns !== this.#size.columns) this.#outdated = true;
    this.#size = size;
    const rows = this.#layOut();
    const lastTop = Math.max(0, rows.length - size.rows);
    this.#top = Math.max(Math.min(this.#top, this.#cursor, lastTop), this.#cursor - size.rows + 1);
    return {
      rows: rows.slice(this.#top, this.#top + size.rows).map(({ text }) => text),
      cursor: this.#cursor - this.#top,
      above: this.#top,
      below: lastTop - this.#top,
      ...this.filter,
    };
  }

  #isOpen(entry: Entry): boolean {
    return this.#opened.get(entry.id) ?? (entry.kind === 'group' || entry.startsOpen);
  }

  #fold(row: Row | undefined, open: boolean): void {
    if (!row) return;
    const entry = open || this.#isOpen(row.entry) ? row.entry : (row.parent ?? row.entry);
    this.#opened.set(entry.id, open);
    this.#cursor = this.#rows.findIndex((other) => other.entry === entry);
    this.#outdated = true;
    if (!open) return;
    // Scroll the opened entry into view, but not so far that its title leaves the view.
    const end = this.#layOut().findLastIndex((other) => other.entry === entry || other.parent === entry);
    this.#top = Math.max(this.#top, end - this.#size.rows + 1);
  }

  #editSearch(key: Key): void {
    this.#searching = key.name !== 'enter' && key.name !== 'escape';
    const search = key.name === 'escape' ? '' : editText(this.#search, key);
    if (search !== this.#search) this.#setFilter(this.#topic, search);
  }

  #nextTopic(): void {
    const topics = [undefined, ...new Set(itemsOf(this.#entries).map(({ topic }) => topic))];
    this.#setFilter(topics[topics.indexOf(this.#topic) + 1], this.#search);
  }

  #setFilter(topic: Topic | undefined, search: string): void {
    this.#topic = topic;
    this.#search = search;
    // Groups are opened again, so that no match is hidden.
    this.#opened.clear();
    this.#rows = [];
    this.#cursor = 0;
    this.#outdated = true;
  }

  #rowsOf(entry: Entry, parent: Entry | undefined, indent: string): Row[] {
    const open = this.#isOpen(entry);
    const rows = (lines: readonly string[]): Row[] =>
      lines.flatMap((line) => wrapLine(line, this.#size.columns - GUTTER)).map((text) => ({ text, entry, parent }));
    if (entry.kind === 'group') {
      const inside = entry.children.flatMap((child) => this.#rowsOf(child, entry, `${indent}  `));
      return inside.length > 0
        ? [...rows([`${indent}${open ? '▾' : '▸'} ${entry.title}`]), ...(open ? inside : [])]
        : [];
    }
    if (this.#topic && entry.topic !== this.#topic) return [];
    if (this.#search && !entry.searchText().toLowerCase().includes(this.#search.toLowerCase())) return [];
    const hang = `${indent}    `;
    const details = open
      ? entry.details(this.#size.columns - GUTTER - hang.length, this.#showDefaults).map((line) => hang + line)
      : [];
    const mark = open ? (details.length > 0 ? '▾' : ' ') : '▸';
    return rows([`${indent}${mark} ${entry.title}`, ...details]);
  }

  #layOut(): readonly Row[] {
    if (!this.#outdated) return this.#rows;
    const selectedId = this.#rows[this.#cursor]?.entry.id;
    this.#rows = this.#entries.flatMap((entry) => this.#rowsOf(entry, undefined, ''));
    this.#outdated = false;
    if (this.#rows[this.#cursor]?.entry.id !== selectedId) {
      const found = this.#rows.findIndex(({ entry }) => entry.id === selectedId);
      this.#cursor = Math.max(0, Math.min(found < 0 ? this.#cursor : found, this.#rows.length - 1));
    }
    return this.#rows;
  }
}
