import type { ProjectFiles } from '../../core/files.js';
import { MultiMap } from '../../core/multi-map.js';
import { isList, isMapping, keysOf, Secret, type Value } from '../../core/value.js';
import type { Answer } from '../../plugin/provider-contract.js';
import { contentOf, sameContent, type Content } from './sighting.js';

export interface Asked {
  /** Narrows the search. It holds no secret. */
  readonly key: string;
  /** All else that the answer depends on, besides the files that the call reads. */
  readonly question: Value;
  /** How many good plans the answer outlives without use. */
  readonly life: number;
}

/** What a call learnt from the project's files. Its answer holds only while they say the same. */
type FilesRead = Map<string, Content>;

interface Kept extends Asked {
  readonly answer: Answer<unknown>;
  readonly read: FilesRead;
  unused: number;
}

/** Equal in data, in secret marks, and in the order of keys, which a plan shows too. */
function alike(a: Value | undefined, b: Value | undefined): boolean {
  if (Object.is(a, b)) return true;
  if (a instanceof Secret) return b instanceof Secret && alike(a.reveal(), b.reveal());
  if (isList(a)) return isList(b) && a.length === b.length && a.every((item, index) => alike(item, b[index]));
  if (!isMapping(a) || !isMapping(b)) return false;
  const [left, right] = [keysOf(a), keysOf(b)];
  return left.length === right.length && left.every((key, index) => key === right[index] && alike(a[key], b[key]));
}

/** A provider's answers, so that it is asked each question once. A failure is asked again. */
export class KeptAnswers {
  /** The files of the plan that is being made. */
  current: ProjectFiles;
  /** For the provider to read through. */
  readonly files: ProjectFiles;
  readonly #byKey = new MultiMap<string, Kept>();
  readonly #all = new Set<Kept>();
  readonly #running = new Set<FilesRead>();
  #starting: FilesRead | undefined;

  constructor(files: ProjectFiles) {
    this.current = files;
    this.files = {
      dir: files.dir,
      read: (path, maxBytes) => this.#read(path, maxBytes),
      glob: (pattern) => this.current.glob(pattern),
      isSecret: (path) => this.current.isSecret?.(path) === true,
    };
  }

  async ask<T>(asked: Asked, call: () => Promise<Answer<T>>): Promise<Answer<T>> {
    for (const kept of this.#byKey.get(asked.key)) {
      if (!alike(kept.question, asked.question)) continue;
      if ([...kept.read].every(([path, content]) => sameContent(content, this.#contentOf(path)))) {
        kept.unused = 0;
        return kept.answer as Answer<T>;
      }
      this.#forget(kept);
    }
    const read: FilesRead = new Map();
    const answer = await this.#run(call, read);
    if (!answer.ok) return answer;
    const kept = { ...asked, answer, read, unused: 0 };
    this.#byKey.add(asked.key, kept);
    this.#all.add(kept);
    return answer;
  }

  /** Counts a good plan. */
  age(): void {
    for (const kept of this.#all) if (kept.unused++ > kept.life) this.#forget(kept);
  }

  #run<T>(call: () => Promise<T>, read: FilesRead): Promise<T> {
    this.#starting = read;
    try {
      const answer = call();
      this.#running.add(read);
      return answer.finally(() => this.#running.delete(read));
    } finally {
      this.#starting = undefined;
    }
  }

  #forget(kept: Kept): void {
    this.#byKey.delete(kept.key, kept);
    this.#all.delete(kept);
  }

  #contentOf(path: string, maxBytes?: number): Content {
    return contentOf(() => this.current.read(path, maxBytes));
  }

  /** Once calls have paused there is no telling which of them reads, so the file counts for them all. */
  #read(path: string, maxBytes: number | undefined): Uint8Array {
    const content = this.#contentOf(path, maxBytes);
    for (const read of this.#starting ? [this.#starting] : this.#running) read.set(path, content);
    return this.current.read(path, maxBytes);
  }
}
