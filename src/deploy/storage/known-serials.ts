/** A state that has gone back to an earlier version looks whole. Only a later serial, noted elsewhere, shows it. */
import { createHash } from 'node:crypto';
import { error, Failure } from '../../core/diagnostic.js';
import type { Environment } from '../../core/environment.js';
import { userConfigFolder } from '../../secrets/key-file.js';
import { formatLine, localStore, parseLine, type State } from '../../state/index.js';

export interface KnownSerial {
  readonly serial: number;
  readonly lineage: string | undefined;
}

export interface SerialNote {
  read(): Promise<KnownSerial | undefined>;
  write(known: KnownSerial): Promise<void>;
}

/** This computer's note of the state in one place. A home folder that cannot hold it stops no run. */
export function serialNote(env: Environment, place: string): SerialNote {
  const store = localStore(userConfigFolder(env));
  const path = `serials/${createHash('sha256').update(place).digest('hex').slice(0, 32)}.log`;
  return {
    read: () =>
      store
        .read(path)
        .then((text) => parseLine(text ?? '', store) as KnownSerial | undefined)
        .catch(() => undefined),
    async write({ serial, lineage }) {
      const text = formatLine(JSON.stringify({ serial, lineage }));
      try {
        if ((await store.read(path)) !== text) await store.replace(path, text);
      } catch {
        // The history is still there to notice a rollback.
      }
    },
  };
}

/** `source` starts a clause, as in "its history has". */
export function rolledBack(location: string, stack: string, state: State, source: string, later: number): Failure {
  const message = `the state in ${location} has gone back to an earlier version: it has serial ${state.serial}, but ${source} serial ${later}`;
  const otherwise = state.identity
    ? `If it is lost, see what has happened since with "drystone history", and choose the version to go on from with: drystone state restore --stack ${stack}`
    : 'Only if nothing of this stack exists, remove that folder.';
  const hint = `Going on could create resources a second time. Put the newest copy of the state back, or import a newer export. ${otherwise}`;
  return new Failure(error('state-rolled-back', message, { hint }));
}
