import type { Declaration } from '../../core/declaration.js';
import { Failure } from '../../core/diagnostic.js';
import { positionOf } from '../../core/source.js';
import { withoutByteOrderMark } from '../../core/text.js';
import type { Json } from '../../core/value.js';
import { toValue } from '../to-value.js';
import { parseYaml } from './parse-yaml.js';

/** Reads YAML that is in no file of its own. A `Failure` gives the line in words, and shows no value. */
export function fromYaml(text: string, declaration?: Declaration): Json {
  const file = { path: '', text: withoutByteOrderMark(text), sensitive: true };
  const { root, diagnostics } = parseYaml(file);
  if (root && diagnostics.length === 0) return toValue(root, declaration) as Json;
  throw new Failure(
    diagnostics.map(({ severity, code, message, hint, span }) => {
      // The text may be a secret, and then so are its keys.
      const cause = code === 'duplicate-key' ? 'a key is given twice' : message;
      const line = positionOf(file, span?.start ?? 0).line;
      return {
        severity,
        code,
        message: `${cause} (line ${line})`,
        hint: hint?.startsWith('Did you') ? undefined : hint,
      };
    }),
  );
}
