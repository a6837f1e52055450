import { createHash } from 'node:crypto';
import { valueAt } from '../../../core/path.js';
import { Redactor, secretTexts } from '../../../core/redaction.js';
import { containsSecret, isMapping, mapChildren, Secret, secret, UNKNOWN } from '../../../core/value.js';
import type { Mapping, Value } from '../../../core/value.js';
import { childShape, viewShape, type ObjectShape, type Shape } from '../schema/shape.js';

/** Marks what the schema calls sensitive, and what is marked in `model`, a view of the same shape. */
export function markSecrets(whole: Shape, view: Value, model?: Value): Value {
  if (view === null || view instanceof Secret) return view;
  const shape = viewShape(whole);
  // The items of a set have no positions by which to follow a secret.
  const untraceable = shape.kind === 'set' || view === UNKNOWN;
  if (model instanceof Secret || (untraceable && containsSecret(model))) return secret(view);
  return mapChildren(view, (part, key) => {
    const field = shape.kind === 'object' ? shape.fields.get(String(key)) : undefined;
    if (part !== null && (field?.sensitive || field?.writeOnly)) return secret(part);
    return markSecrets(childShape(shape, key), part, valueAt(model, [key]));
  });
}

const HASHES = ['md5', 'sha1', 'sha256', 'sha512'];

/**
 * The common hashes of each secret, and of its decoded bytes if it is base64. A hash is secret too, because it
 * lets anyone test guesses.
 */
function digestsOf(inputs: Mapping): Secret {
  const contents = [...secretTexts(inputs)].flatMap((text) => [Buffer.from(text), Buffer.from(text, 'base64')]);
  const digests = contents
    .filter((bytes) => bytes.length > 0)
    .flatMap((bytes) => HASHES.map((hash) => createHash(hash).update(bytes).digest()));
  return new Secret(digests.flatMap((digest) => [digest.toString('hex'), digest.toString('base64')]));
}

/**
 * Marks secret outputs, including those derived from a secret, as `tags_all` is from `tags` and `content_md5`
 * from `content`.
 */
export function markOutputs(shape: ObjectShape, view: Value, inputs: Mapping, others: readonly Value[]): Mapping {
  if (!containsSecret([inputs, ...others])) return markSecrets(shape, view) as Mapping;
  const secretKeys = Object.values(inputs).flatMap((input) => {
    const inner = input instanceof Secret ? input.reveal() : null;
    return isMapping(inner) && Object.keys(inner).length > 0 ? [Object.keys(inner)] : [];
  });
  const redactor = new Redactor(inputs, digestsOf(inputs), ...others);
  return mapChildren(markSecrets(shape, view, inputs), (output) => {
    const copied = isMapping(output) && secretKeys.some((keys) => keys.every((key) => Object.hasOwn(output, key)));
    return copied ? secret(output) : redactor.mark(output);
  }) as Mapping;
}
