import { declarationOf, isRequired, typeOf, type Declaration } from '../core/declaration.js';
import type { Evaluated } from '../core/graph.js';
import { containsUnknown, entriesOf, fieldOf, isMapping, type Mapping, type Value } from '../core/value.js';
import type { ResolvedType } from './block.js';
import { fieldsOf } from './check-body.js';
import { conformComputed, type Fields } from './check-properties.js';
import { isOpen, mappingPart, partAt, type Part } from './form.js';
import type { Item } from './read-options.js';
import { constant, FAILED, settle, type Group, type Lazy, type Source, type Work } from './source.js';
import { aliasOf, sourceOf } from './value-now.js';

const NOT_GIVEN: Source = { kind: 'absent', reason: 'it was not given and has no default' };

function takesAnyMapping(declaration: Declaration): boolean {
  const { values, allowed, min, max, secret } = declaration;
  const hasRules = [values, allowed, min, max, secret].some((rule) => rule !== undefined);
  return !hasRules && ['any', 'map'].includes(typeOf(declaration));
}

function writtenFor(properties: Part, name: string): Part | undefined {
  if (properties.kind !== 'constant') return partAt(properties, name);
  const value = isMapping(properties.value) ? fieldOf(properties.value, name) : undefined;
  return value === undefined ? undefined : { kind: 'constant', value };
}

/** Each input is worked out by itself, so that what uses one of them does not depend on the others. */
export function componentInputs(type: ResolvedType, { block, scope, address }: Item): Group {
  const { compiler, label, usedAt } = scope.frame;
  const { properties, broken } = block;
  const fields: Fields = { ...fieldsOf({ type, locate: block.locate }), usedAt };
  const isWrittenOut =
    (properties.kind === 'mapping' && !isOpen(properties)) ||
    (properties.kind === 'constant' && isMapping(properties.value));
  const conformAll = (evaluated: Evaluated<Value>): Evaluated<Value> => conformComputed(evaluated, fields, broken);
  const whole = isWrittenOut
    ? undefined
    : compiler.tasks.spawn(label + block.name, sourceOf(`inputs:${address}`, properties, scope, conformAll));

  function* fromWhole(all: Lazy, name: string): Work<Source> {
    const source = (yield* settle(all)) ?? FAILED;
    if (source.kind !== 'value' && source.kind !== 'node') return FAILED;
    if (source.kind === 'node') return { kind: 'node', id: source.id, path: [name] };
    const value = fieldOf(source.value as Mapping, name);
    return value === undefined ? NOT_GIVEN : constant(value);
  }

  function* fromOwn(name: string, declaration: Declaration): Work<Source> {
    const part = writtenFor(properties, name);
    // The missing input may be the misspelt one that has already been reported.
    if (!part && (broken || isRequired(declaration))) return FAILED;
    const alias = part && takesAnyMapping(declaration) ? yield* aliasOf(part, scope) : undefined;
    if (alias?.kind === 'group') return alias;
    const own = { ...fields, declarations: { [name]: declaration } };
    const source = yield* sourceOf(
      `input:${address}/${name}`,
      mappingPart(part ? [{ key: name, value: part }] : []),
      scope,
      (evaluated) => {
        const { value, diagnostics } = conformComputed(evaluated, own, broken);
        return { value: fieldOf(value, name) ?? null, diagnostics };
      },
    );
    if (broken && source.kind === 'value' && containsUnknown(source.value)) return FAILED;
    return source.kind === 'value' && source.value === null ? NOT_GIVEN : source;
  }

  const parts = entriesOf(type.inputs).map(([name, declared]): [string, Lazy] => {
    const work = whole ? fromWhole(whole, name) : fromOwn(name, declarationOf(declared));
    return [name, compiler.tasks.spawn(`the input ${name} of ${label}${block.name}`, work)];
  });
  return { kind: 'group', parts: new Map(parts) };
}
