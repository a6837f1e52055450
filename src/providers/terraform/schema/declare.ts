/** Describes the view of a shape in Drystone's own declarations. */
import type { Declaration, Declarations } from '../../../core/declaration.js';
import { entriesOf, mappingOf } from '../../../core/value.js';
import type { TypeSchema } from '../../../plugin/provider-contract.js';
import type { Schema } from './provider-schema.js';
import { viewShape, type Field, type ObjectShape, type Shape } from './shape.js';

type Side = 'inputs' | 'outputs';

const SCALARS = { string: 'string', number: 'number', bool: 'boolean', dynamic: 'any', tuple: 'list' } as const;

export function declareShape(whole: Shape, side: Side): Declaration {
  const shape = viewShape(whole);
  switch (shape.kind) {
    case 'object':
      return { type: 'object', fields: declareFields(shape, side) };
    case 'map':
      return { type: 'map', values: declareShape(shape.item, side) };
    case 'list':
    case 'set':
      return {
        type: 'list',
        items: declareShape(shape.item, side),
        ...(shape.kind === 'set' && { unordered: true }),
        ...(side === 'inputs' && Boolean(shape.min) && { min: shape.min }),
        ...(side === 'inputs' && Boolean(shape.max) && { max: shape.max }),
      };
    default:
      return { type: SCALARS[shape.kind] };
  }
}

function declareField(field: Field, side: Side): Declaration {
  const notes = [field.deprecated && 'Deprecated.', field.writeOnly && 'Write-only: it is never stored.'];
  const description = [...notes, field.description?.trim()].filter(Boolean).join(' ');
  return {
    ...declareShape(field.shape, side),
    ...(!field.required && { optional: true }),
    ...((field.sensitive || field.writeOnly) && { secret: true }),
    ...(description && { description }),
  };
}

const declared = { inputs: new WeakMap<Shape, Declarations>(), outputs: new WeakMap<Shape, Declarations>() };

/** Inputs are what can be set. Outputs are all that can be read back, which includes the inputs. */
export function declareFields(shape: ObjectShape, side: Side): Declarations {
  let declarations = declared[side].get(shape);
  if (!declarations) {
    const fields = [...shape.fields].filter(([, field]) => (side === 'inputs' ? field.settable : !field.writeOnly));
    declarations = mappingOf(fields.map(([name, field]) => [name, declareField(field, side)]));
    declared[side].set(shape, declarations);
  }
  return declarations;
}

/** Whether a setting is required can depend on the environment, so that is left to the provider. */
export function declareSettings({ shape }: Schema): Declarations {
  const settings = entriesOf(declareFields(shape, 'inputs'));
  return mappingOf(settings.map(([name, setting]) => [name, { ...(setting as Declaration), optional: true }]));
}

function withOptionalLabel(inputs: Declarations, label: string | undefined): Declarations {
  if (label === undefined) return inputs;
  const declared = inputs[label] as Declaration;
  const description = [declared.description, 'Left out, a name is generated.'].filter(Boolean).join(' ');
  return { ...inputs, [label]: { ...declared, optional: true, description } };
}

/** Each part is worked out when it is first read. `label` is a required name that Drystone can generate. */
export function declareType({ shape, description }: Schema, label?: string): TypeSchema {
  let inputs: Declarations | undefined;
  return {
    description,
    get inputs() {
      return (inputs ??= withOptionalLabel(declareFields(shape, 'inputs'), label));
    },
    get outputs() {
      return declareFields(shape, 'outputs');
    },
  };
}
