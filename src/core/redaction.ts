import { valueAt } from './path.js';
import { containsSecret, isList, isMapping, mapChildren, Secret, secret, SECRET_TEXT, type Value } from './value.js';

/** Text shorter than this turns up everywhere by chance, so it only counts where it stands alone. */
const SHORTEST = 4;
/** The same for a secret's encoded forms, and for one line out of a longer secret. */
const SHORTEST_VARIANT = 12;

function addLeaves(value: Value, inSecret: boolean, texts: Set<string>): void {
  if (value instanceof Secret) addLeaves(value.reveal(), true, texts);
  else if (isList(value)) for (const item of value) addLeaves(item, inSecret, texts);
  else if (isMapping(value)) for (const item of Object.values(value)) addLeaves(item, inSecret, texts);
  else if (inSecret && (typeof value === 'number' || (typeof value === 'string' && value !== ''))) {
    texts.add(String(value));
  }
}

/** Collects the text of every secret inside a value. */
export function secretTexts(value: Value, texts = new Set<string>()): Set<string> {
  addLeaves(value, false, texts);
  return texts;
}

/** True if the text holds an address with a password in it. */
export const hasPassword = (text: string): boolean =>
  /:\/\/[^/\s:]*:\S{0,500}@|[?&](?:password|\w*token)=|git\+https?:\/\/[^/\s]*@/i.test(text);

/** True if `part` is in the text. One that is too short for that to mean anything must be the whole of it. */
export const holdsText = (text: string, part: string): boolean =>
  part.length < SHORTEST ? text === part : text.includes(part);

/** Marks `value` wherever `model` is marked. */
export function copyMarks<T extends Value>(value: T, model: Value | undefined): T {
  if (model instanceof Secret) return secret(value) as T;
  if (!containsSecret(model)) return value;
  return mapChildren(value, (child, key) => copyMarks(child, valueAt(model, [key]))) as T;
}

/** The encodings in which services and programs may echo a text. */
function spellings(text: string): string[] {
  const bytes = Buffer.from(text);
  const variants = [bytes.toString('base64').replace(/=+$/, ''), ...text.split('\n').map((line) => line.trim())];
  return [
    text,
    JSON.stringify(text).slice(1, -1),
    encodeURIComponent(bytes.toString()),
    ...variants.filter((variant) => variant.length >= SHORTEST_VARIANT),
  ];
}

/** Finds known secrets in text that is not marked secret, such as a provider's result or an error message. */
export class Redactor {
  static #ofProcess: Redactor | undefined;
  /** Called with the texts that any redactor in this process learns. */
  static onLearn: ((texts: ReadonlySet<string>) => void) | undefined;

  readonly #known = new Set<string>();
  readonly #short = new Set<string>();
  /** By first characters and then by length, so that a search costs the same however many secrets there are. */
  readonly #lengths = new Map<string, Set<number>>();
  readonly #long = new Set<string>();

  constructor(...values: readonly Value[]) {
    for (const value of values) this.learn(value);
  }

  /**
   * The process-wide redactor, for output that belongs to no single run. From the first call on, it learns every
   * secret that another redactor learns.
   */
  static ofProcess(): Redactor {
    return (Redactor.#ofProcess ??= new Redactor());
  }

  /** How many texts it knows. It forgets none, so the same number means the same texts. */
  get size(): number {
    return this.#known.size;
  }

  get isEmpty(): boolean {
    return this.#known.size === 0;
  }

  /** Remembers every secret inside the value. */
  learn(value: Value): void {
    if (!containsSecret(value)) return;
    const texts = secretTexts(value);
    Redactor.onLearn?.(texts);
    for (const text of texts) {
      this.#remember(text);
      if (Redactor.#ofProcess) Redactor.#ofProcess.#remember(text);
    }
  }

  /** Marks every text or number in the value that holds a secret's text, and every mapping with such a key. */
  mark(value: Value, shortest = 1): Value {
    if (this.isEmpty) return value;
    if (typeof value === 'string' || typeof value === 'number')
      return this.#holds(String(value), shortest) ? secret(value) : value;
    if (isMapping(value) && Object.keys(value).some((key) => key.length >= SHORTEST_VARIANT && this.#long.has(key))) {
      return secret(value);
    }
    return mapChildren(value, (child) => this.mark(child, shortest));
  }

  /** The secrets that the text holds. */
  foundIn(text: string): string[] {
    return [...this.#known].filter((known) => holdsText(text, known));
  }

  /** The text with every secret in it replaced by a placeholder. */
  redact(text: string): string {
    if (this.isEmpty) return text;
    let result = '';
    let hiddenUntil = 0;
    for (let index = 0; index < text.length; index++) {
      const length = this.#matchAt(text, index);
      if (index >= hiddenUntil) result += length > 0 ? SECRET_TEXT : text[index];
      hiddenUntil = Math.max(hiddenUntil, index + length);
    }
    if (this.#short.size === 0) return result;
    return result.replace(/[^\s"'`,:;=()]+/g, (word) => (this.#short.has(word) ? SECRET_TEXT : word));
  }

  #remember(text: string): void {
    if (this.#known.has(text)) return;
    this.#known.add(text);
    if (text.length < SHORTEST) this.#short.add(text);
    else for (const spelling of spellings(text)) this.#index(spelling);
  }

  #index(text: string): void {
    this.#long.add(text);
    const start = text.slice(0, SHORTEST);
    this.#lengths.set(start, (this.#lengths.get(start) ?? new Set<number>()).add(text.length));
  }

  #holds(text: string, shortest: number): boolean {
    if (text.length >= shortest && this.#short.has(text)) return true;
    for (let index = 0; index + SHORTEST <= text.length; index++)
      if (this.#matchAt(text, index) >= shortest) return true;
    return false;
  }

  /** The length of the longest secret that starts at `index`, or 0. */
  #matchAt(text: string, index: number): number {
    let longest = 0;
    for (const length of this.#lengths.get(text.slice(index, index + SHORTEST)) ?? []) {
      const fits = length > longest && index + length <= text.length;
      if (fits && this.#long.has(text.slice(index, index + length))) longest = length;
    }
    return longest;
  }
}
