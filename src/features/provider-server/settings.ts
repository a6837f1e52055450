import { conformFields, type Conformed } from '../../core/conform.js';
import { declarationOf, typeOf, type Declarations } from '../../core/declaration.js';
import { copyMarks } from '../../core/redaction.js';
import { entriesOf, fieldOf, mappingOf, reveal, type Mapping, type Value } from '../../core/value.js';

/** Pulumi adds these to a provider's settings for its own use. */
const PULUMIS_OWN = /^(?:version|pluginDownloadURL|__\w+)$/;

function parsed(text: string): Value {
  try {
    return JSON.parse(text) as Value;
  } catch {
    // The check of its type reports it.
    return text;
  }
}

/** Pulumi sends a list or a mapping as JSON text. */
export function readSettings(given: Mapping, declarations: Declarations, name: string): Conformed<Mapping> {
  const settings = entriesOf(given).flatMap(([key, value]) => {
    if (PULUMIS_OWN.test(key)) return [];
    const plain = reveal(value);
    const isJson =
      typeof plain === 'string' && /^(?:list|map|object)$/.test(typeOf(declarationOf(fieldOf(declarations, key))));
    return [[key, isJson ? copyMarks(parsed(plain), value) : value] as const];
  });
  return conformFields(mappingOf(settings), declarations, `the provider ${name}`, { noun: 'setting' });
}
