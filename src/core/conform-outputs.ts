import { conform, type Conformed } from './conform.js';
import { declarationOf, type Declaration, type Declarations } from './declaration.js';
import { entriesOf, mappingOf, type Value } from './value.js';

function partial(declared: Declarations[string]): Declaration {
  const { fields, items, values, default: _default, ...rest } = declarationOf(declared);
  return {
    ...rest,
    optional: true,
    ...(fields && { fields: mappingOf(entriesOf(fields).map(([name, field]) => [name, partial(field)])) }),
    ...(items && { items: partial(items) }),
    ...(values && { values: partial(values) }),
  };
}

/** Converts and checks some of a type's outputs, or its id. Any of them may be left out, at any depth. */
export function conformOutputs(given: Value, outputs: Declarations, type: string): Conformed<Value | undefined> {
  return conform(given, partial({ fields: { id: 'string', ...outputs } }), type, { noun: 'output' });
}
