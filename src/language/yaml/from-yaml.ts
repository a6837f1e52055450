import type { Declaration } from '../../core/declaration.js';
import { Failure, type Diagnostic } from '../../core/diagnostic.js';
import { positionOf, type SourceFile } from '../../core/source.js';
import { withoutByteOrderMark } from '../../core/text.js';
import type { Json } from '../../core/value.js';
import { toValue } from '../to-value.js';
import { parseYaml } from './parse-yaml.js';

/** A mistake in words that show no value. */
type Mistake = Pick<Diagnostic, 'severity' | 'code' | 'message' | 'hint'> & { readonly line: number };

const fileOf = (text: string): SourceFile => ({ path: '', text: withoutByteOrderMark(text), sensitive: true });

function mistakesIn(file: SourceFile, diagnostics: readonly Diagnostic[]): Mistake[] {
  return diagnostics.map(({ severity, code, message, hint, span }) => ({
    severity,
    code,
    // The text may be a secret, and then so are its keys.
    message: code === 'duplicate-key' ? 'a key is given twice' : message,
    hint: hint?.startsWith('Did you') ? undefined : hint,
    line: positionOf(file, span?.start ?? 0).line,
  }));
}

/** Reads YAML that is in no file of its own. A `Failure` gives the line in words, and shows no value. */
export function fromYaml(text: string, declaration?: Declaration): Json {
  const file = fileOf(text);
  const { root, diagnostics } = parseYaml(file);
  if (root && diagnostics.length === 0) return toValue(root, declaration) as Json;
  throw new Failure(
    mistakesIn(file, diagnostics).map(({ line, ...one }) => ({ ...one, message: `${one.message} (line ${line})` })),
  );
}

/** The value of each document that is not empty. They count only if there is no mistake. */
export function fromYamlDocuments(text: string): { readonly values: Json[]; readonly mistakes: Mistake[] } {
  const file = fileOf(text);
  const { documents = [], diagnostics } = parseYaml(file, file.text, { several: true });
  return { values: documents.map((root) => toValue(root, undefined) as Json), mistakes: mistakesIn(file, diagnostics) };
}
