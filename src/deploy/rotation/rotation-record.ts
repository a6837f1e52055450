/** What the last rotation left beside the state, so that an outdated stack file cannot bring an old key back. */
import { error, Failure } from '../../core/diagnostic.js';
import { parseEnvelope, seal, type Key } from '../../secrets/envelope.js';
import { damaged, formatLine, parseLine, unavailable, type StateStore } from '../../state/index.js';

export const ROTATION_PATH = 'keys/rotation.log';

export interface RotationRecord {
  /** An empty text, encrypted under the key that counts. */
  readonly current: string;
  /** The `check` of each data key that a rotation has replaced. */
  readonly retired: readonly string[];
}

/** Undefined if the key has never been rotated. */
export async function readRotation(store: StateStore): Promise<RotationRecord | undefined> {
  const text = await store.read(ROTATION_PATH).catch((thrown: unknown) => {
    throw unavailable(store, 'read', thrown);
  });
  if (text === undefined) return undefined;
  const record = parseLine(text, store) as RotationRecord | undefined;
  if (record) return record;
  throw damaged(
    store,
    `${ROTATION_PATH} has been changed or cut short`,
    'To write it again, run: drystone secrets rotate',
  );
}

export function formatRotation(before: RotationRecord | undefined, replaced: readonly Key[], next: Key): string {
  const earlier = before ? [...before.retired, parseEnvelope(before.current).check] : [];
  const retired = [...new Set([...earlier, ...replaced.map(({ check }) => check)])];
  return formatLine(JSON.stringify({ current: seal(next, ''), retired } satisfies RotationRecord));
}

export function retiredKey(stack: string): Failure {
  const hint = `The stack file may be an old one: get the newest. To keep the values that it has and encrypt them under a new key, run: drystone secrets rotate --stack ${stack}`;
  return new Failure(error('wrong-key', `the stack ${stack} has secrets under a key that has been retired`, { hint }));
}
