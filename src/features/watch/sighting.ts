/** What was seen on disk at one moment. Events of the file system only say when to look again; these say if it matters. */
import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { codeOf } from '../../core/diagnostic.js';
import { followPluginFiles } from '../../project/plugins/follow-plugin-files.js';
import { realPathOf } from '../../plugin/real-path.js';
import { findFiles } from '../../project/project-files.js';
import { namesIn } from '../../project/project-folder.js';

export interface Sighting {
  /** Absolute paths, which need not exist. */
  readonly files: readonly string[];
  /** Folders in which any name may matter. */
  readonly folders: readonly string[];
  /** The absolute paths that would be seen differently now. */
  changed(): string[];
}

/** The coarsest clock of a file system. A second write within one tick of it may leave a file's times as they were. */
const CLOCK_TICK_MS = 2000;

interface Stamp {
  readonly text: string;
  /** Any later write will change `text`. */
  readonly settled: boolean;
}

function stampOf(file: string): Stamp {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (!stats) return { text: 'ENOENT', settled: true };
    if (stats.isDirectory()) return { text: 'EISDIR', settled: true };
    const { ino, size, mode, mtimeMs, ctimeMs } = stats;
    return { text: `${ino} ${size} ${mode} ${mtimeMs} ${ctimeMs}`, settled: Date.now() - ctimeMs > CLOCK_TICK_MS };
  } catch (thrown) {
    return { text: String(codeOf(thrown)), settled: true };
  }
}

/** A file's bytes, or the code of the error that reading it gives. */
export type Content = Uint8Array | string;

export function contentOf(read: () => Uint8Array): Content {
  try {
    return read();
  } catch (thrown) {
    return String(codeOf(thrown));
  }
}

export function sameContent(a: Content, b: Content): boolean {
  return typeof a === 'string' || typeof b === 'string' ? a === b : Buffer.compare(a, b) === 0;
}

export interface FileSighting extends Sighting {
  readonly content: Content;
}

/** Sees a file through `read`, which it calls once. */
export function sightFile(file: string, read = (): Uint8Array => readFileSync(file)): FileSighting {
  // Taken first, so that a write during the read shows later.
  let stamp = stampOf(file);
  const content = stamp.text === 'ENOENT' ? stamp.text : contentOf(read);
  return {
    content,
    files: content === 'ENOENT' ? [file] : [...new Set([file, realPathOf(file)])],
    folders: [],
    changed() {
      const now = stampOf(file);
      if (content === 'EFBIG') return now.text === stamp.text ? [] : [file];
      if (stamp.settled && now.text === stamp.text) return [];
      if (
        !sameContent(
          content,
          contentOf(() => readFileSync(file)),
        )
      )
        return [file];
      stamp = now;
      return [];
    },
  };
}

export function sightPlugin(source: string, dir: string): Sighting[] {
  const sightings: Sighting[] = [];
  followPluginFiles(source, dir, (file) => {
    const sighting = sightFile(file);
    sightings.push(sighting);
    return typeof sighting.content === 'string' ? undefined : sighting.content;
  });
  return sightings;
}

function cameOrWent(dir: string, before: readonly string[], after: readonly string[]): string[] {
  const [had, has] = [new Set(before), new Set(after)];
  const paths = [...before.filter((path) => !has.has(path)), ...after.filter((path) => !had.has(path))];
  return paths.map((path) => resolve(dir, path));
}

export interface GlobSighting extends Sighting {
  readonly matches: readonly string[];
}

export function sightGlob(dir: string, pattern: string): GlobSighting {
  const folders: string[] = [];
  // A new folder that holds no match yet has to be watched too, so each search renews the list.
  const search = (): string[] => {
    folders.length = 0;
    return findFiles(dir, pattern, (folder) => folders.push(folder));
  };
  const matches = search();
  return { matches, files: [], folders, changed: () => cameOrWent(dir, matches, search()) };
}

export function sightNames(folder: string, matters: (name: string) => boolean): Sighting {
  const list = (): string[] => namesIn(folder).filter(matters);
  const names = list();
  return { files: [], folders: [folder], changed: () => cameOrWent(folder, names, list()) };
}
