/**
 * A backup is gzipped lines of JSON: a header, and then the rows of each table in batches. It is the same for both
 * databases. Gzip's checksum tells a whole file from one that was cut short or changed.
 */
import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { error, Failure, messageOf } from '../../core/diagnostic.js';
import { DATABASE_VERSION } from '../database/migrations.js';

export const FORMAT = { format: 'drystone-server-backup', version: 1 } as const;

export interface Header {
  readonly format: string;
  readonly version: number;
  /** The version of the tables. */
  readonly database: number;
  readonly created: string;
}

export type Row = Record<string, string | number | null>;

export interface Batch {
  readonly table: string;
  readonly rows: readonly Row[];
}

export function badBackup(file: string, cause: string): Failure {
  const hint = 'Nothing was restored. Give the file that drystone server backup wrote, as it wrote it.';
  return new Failure(error('bad-backup', `${file} is not a whole backup (${cause})`, { hint }));
}

/** It does without `readline`, which reads far ahead, and in newer versions of Node also ends a line at U+2028. */
async function* linesOf(file: string): AsyncGenerator<unknown, undefined> {
  const input = pipeline(createReadStream(file), createGunzip(), () => {});
  try {
    let rest = '';
    for await (const chunk of input.setEncoding('utf8') as AsyncIterable<string>) {
      const lines = chunk.split('\n');
      lines[0] = rest + lines[0];
      rest = lines.pop() ?? '';
      for (const line of lines) yield JSON.parse(line);
    }
    if (rest) yield JSON.parse(rest);
  } catch (thrown) {
    throw badBackup(file, thrown instanceof SyntaxError ? 'a line cannot be read' : messageOf(thrown));
  } finally {
    input.destroy();
  }
}

export async function readBackup(file: string): Promise<{ header: Header; batches: AsyncIterable<Batch> }> {
  const lines = linesOf(file);
  const header = (await lines.next()).value as Header | null | undefined;
  if (header?.format !== FORMAT.format) throw badBackup(file, 'it has no header');
  if (header.version > FORMAT.version || header.database > DATABASE_VERSION) {
    const hint = 'Upgrade Drystone, then restore it.';
    throw new Failure(error('newer-format', `${file} was written by a newer version of Drystone`, { hint }));
  }
  return { header, batches: lines as AsyncIterable<Batch> };
}
