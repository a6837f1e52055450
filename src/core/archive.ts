/** What `$archive` asks for, and where the zip files are kept. */

/** From the project's folder. No stack's folder has this name, because a stack's name cannot start with a dot. */
export const ARCHIVE_FOLDER = '.drystone/.archives';

export interface ArchiveSource {
  readonly folder: string;
  /** Patterns of what to leave out, as in a .gitignore file. */
  readonly exclude: readonly string[];
  /** Whether it is a mistake if the folder holds the project. */
  readonly refuseProject: boolean;
}

export interface ArchiveRequest extends ArchiveSource {
  /** Texts by their path in the archive. Each takes the place of the folder's file with that path. */
  readonly files: ReadonlyMap<string, string>;
  /** Whether the request was computed from a secret. */
  readonly isSecret: boolean;
}

export interface ArchivedFile {
  readonly name: string;
  readonly bytes: Uint8Array;
  readonly isExecutable: boolean;
}

/** Its methods throw a `Failure` for a user's mistake. */
export interface ArchiveMaker {
  /** Reads the folder, so that an archive made later in the run holds the files as they are now. */
  read(source: ArchiveSource): readonly ArchivedFile[];
  /** Makes sure that the zip file exists, and gives its path from the project's folder. */
  make(request: ArchiveRequest): string;
  /** The same for a zip of exactly these files. */
  pack(files: readonly ArchivedFile[], isSecret: boolean): string;
  /** The same for one file that is not zipped, for a provider that takes content only by its path. */
  keep(bytes: Uint8Array, isSecret: boolean): string;
}

/** An archive's path changes whenever its contents do. */
export function isArchivePath(path: unknown): boolean {
  return typeof path === 'string' && path.startsWith(`${ARCHIVE_FOLDER}/`);
}
