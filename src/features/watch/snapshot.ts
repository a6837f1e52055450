/**
 * What a plan found on disk. An event of the file system only says when to check, and a snapshot says whether anything
 * has really changed. Snapshots are plain data, so that a runner can send them to its parent.
 */
import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { codeOf } from '../../core/diagnostic.js';
import { followPluginFiles } from '../../project/plugins/follow-plugin-files.js';
import { realPathOf } from '../../plugin/real-path.js';
import { findFiles } from '../../project/project-files.js';
import { namesIn } from '../../project/project-folder.js';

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

export interface FileSnapshot {
  readonly kind: 'file';
  /** An absolute path, which need not exist. */
  readonly file: string;
  /** The same path with links resolved. */
  readonly realFile: string;
  readonly content: Content;
  /** Saves reading the file again. It is renewed whenever the content turns out to be the same. */
  stamp: Stamp;
  /** The source of the plugin that the file belongs to. Left out for a file that the plan read as data. */
  readonly plugin?: string;
}

export interface GlobSnapshot {
  readonly kind: 'glob';
  readonly dir: string;
  readonly pattern: string;
  readonly matches: readonly string[];
  /** Where the last search looked. A new folder has to be watched even before it holds a match. */
  folders: readonly string[];
}

export interface NamesSnapshot {
  readonly kind: 'names';
  readonly folder: string;
  readonly pattern: RegExp;
  readonly names: readonly string[];
}

export type Snapshot = FileSnapshot | GlobSnapshot | NamesSnapshot;

/** It calls `read` at most once. */
export function snapshotFile(file: string, read = (): Uint8Array => readFileSync(file)): FileSnapshot {
  // Taken first, so that a write during the read shows later.
  const stamp = stampOf(file);
  const content = stamp.text === 'ENOENT' ? stamp.text : contentOf(read);
  return { kind: 'file', file, realFile: content === 'ENOENT' ? file : realPathOf(file), content, stamp };
}

export function snapshotPlugin(source: string, dir: string): FileSnapshot[] {
  const snapshots: FileSnapshot[] = [];
  followPluginFiles(source, dir, (file) => {
    const snapshot = snapshotFile(file);
    snapshots.push({ ...snapshot, plugin: source });
    return typeof snapshot.content === 'string' ? undefined : snapshot.content;
  });
  return snapshots;
}

export function snapshotGlob(dir: string, pattern: string): GlobSnapshot {
  const folders: string[] = [];
  const matches = findFiles(dir, pattern, (folder) => folders.push(folder));
  return { kind: 'glob', dir, pattern, matches, folders };
}

/** The names in a folder that match the pattern. */
export function snapshotNames(folder: string, pattern: RegExp): NamesSnapshot {
  return { kind: 'names', folder, pattern, names: namesIn(folder).filter((name) => pattern.test(name)) };
}

function fileHasChanged(snapshot: FileSnapshot): boolean {
  const { file, content, stamp } = snapshot;
  const stampNow = stampOf(file);
  if (content === 'EFBIG') return stampNow.text !== stamp.text;
  if (stamp.settled && stampNow.text === stamp.text) return false;
  const contentNow = contentOf(() => readFileSync(file));
  if (!sameContent(content, contentNow)) return true;
  snapshot.stamp = stampNow;
  return false;
}

function addedOrRemoved(dir: string, before: readonly string[], after: readonly string[]): string[] {
  const [had, has] = [new Set(before), new Set(after)];
  const paths = [...before.filter((path) => !has.has(path)), ...after.filter((path) => !had.has(path))];
  return paths.map((path) => resolve(dir, path));
}

/** The absolute paths that are no longer as the snapshot has them. */
export function changesSince(snapshot: Snapshot): string[] {
  switch (snapshot.kind) {
    case 'file':
      return fileHasChanged(snapshot) ? [snapshot.file] : [];
    case 'glob': {
      const now = snapshotGlob(snapshot.dir, snapshot.pattern);
      snapshot.folders = now.folders;
      return addedOrRemoved(snapshot.dir, snapshot.matches, now.matches);
    }
    case 'names':
      return addedOrRemoved(snapshot.folder, snapshot.names, snapshotNames(snapshot.folder, snapshot.pattern).names);
  }
}

export function hasChanged(snapshot: Snapshot): boolean {
  return changesSince(snapshot).length > 0;
}

/** The files to watch for it. */
export function pathsOf(snapshot: Snapshot): string[] {
  return snapshot.kind === 'file' ? [snapshot.file, snapshot.realFile] : [];
}

/** The folders in which any new name may change it. */
export function foldersOf(snapshot: Snapshot): readonly string[] {
  if (snapshot.kind === 'file') return [];
  return snapshot.kind === 'glob' ? snapshot.folders : [snapshot.folder];
}
