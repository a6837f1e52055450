/** Reads a state without its key, and decrypts only the values that are wanted. */
import { Failure } from '../../core/diagnostic.js';
import { LockedSecret } from '../../core/locked-secret.js';
import { isList, isMapping, mapChildren, Secret, type Value } from '../../core/value.js';
import type { Keyring } from '../../secrets/keyring.js';
import { createCodec } from '../../state/index.js';

function envelopesIn(value: Value): string[] {
  if (value instanceof Secret) return [value.reveal() as string];
  return isList(value) || isMapping(value) ? Object.values<Value>(value).flatMap(envelopesIn) : [];
}

/** Decrypts a value that `SEALED` has decoded. A secret that cannot be is locked, with the problem that `explain` gives. */
export async function unseal(
  value: Value,
  keyring: Keyring,
  explain: (problem: LockedSecret['problem']) => LockedSecret['problem'] = (problem) => problem,
): Promise<Value> {
  await keyring.unlock(envelopesIn(value));
  const codec = createCodec(keyring);
  const open = (part: Value): Value => {
    if (!(part instanceof Secret)) return mapChildren(part, open);
    try {
      return codec.decode({ $secret: part.reveal() }) as Value;
    } catch (thrown) {
      const [problem] = thrown instanceof Failure ? thrown.diagnostics : [];
      if (!problem) throw thrown;
      return new LockedSecret(explain(problem));
    }
  };
  return open(value);
}
