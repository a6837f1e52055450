import { resolve } from 'node:path';
import type { ProjectFiles } from '../../core/files.js';
import { projectFiles } from '../../project/project-files.js';
import { sightFile, sightGlob, type FileSighting, type GlobSighting, type Sighting } from './sighting.js';

/** The files as one plan sees them, with a record of all that it read or looked for. */
export class PlanInputs implements ProjectFiles {
  readonly dir: string;
  readonly #source: ProjectFiles;
  readonly #files = new Map<string, FileSighting>();
  readonly #globs = new Map<string, GlobSighting>();
  readonly #sightings = new Set<Sighting>();

  constructor(dir: string) {
    this.dir = dir;
    this.#source = projectFiles(dir);
  }

  get sightings(): ReadonlySet<Sighting> {
    return this.#sightings;
  }

  read(path: string, maxBytes?: number): Uint8Array {
    const file = resolve(this.dir, path);
    const read = (): Uint8Array => this.#source.read(path, maxBytes);
    if (!this.#files.has(file)) this.#files.set(file, this.add(sightFile(file, read)));
    return read();
  }

  glob(pattern: string): readonly string[] {
    const sighting = this.#globs.get(pattern) ?? this.add(sightGlob(this.dir, pattern));
    this.#globs.set(pattern, sighting);
    return sighting.matches;
  }

  /** The bytes that the plan got from a file, if it read it. */
  seen(file: string): Uint8Array | undefined {
    const content = this.#files.get(file)?.content;
    return typeof content === 'string' ? undefined : content;
  }

  add<T extends Sighting>(sighting: T): T {
    this.#sightings.add(sighting);
    return sighting;
  }

  /** The absolute paths that are no longer as the plan saw them, sorted. */
  changed(): string[] {
    return [...new Set([...this.#sightings].flatMap((sighting) => sighting.changed()))].sort();
  }
}
