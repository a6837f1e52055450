/** Works out from a type's schema which properties name its objects. */
import { valueAt, type Path } from '../../../core/path.js';
import type { Value } from '../../../core/value.js';
import { viewShape, type Field, type Shape } from '../schema/shape.js';
import type { ResourceType } from '../stored-object.js';
import { knownAbout } from './type-tables.js';

export interface Naming {
  /** The property that holds an object's own name. It may be a mere label. */
  readonly name: Path | undefined;
  /** The provider makes up a name where the program gives none. */
  readonly generates: boolean;
  /** The properties that together identify an object in one account and region. Undefined if they are not known. */
  readonly parts: readonly Path[] | undefined;
  /** The parts are those of the type's identity schema. */
  readonly byIdentity: boolean;
}

/** Parts of an identity that the provider fills in by itself. */
const FILLED_IN = new Set(['account_id', 'subscription_id', 'region', 'project']);

const isText = (field: Field | undefined): field is Field => field?.settable === true && field.shape.kind === 'string';

function fieldsOf(shape: Shape | undefined): ReadonlyMap<string, Field> | undefined {
  const view = shape && viewShape(shape);
  return view?.kind === 'object' ? view.fields : undefined;
}

/**
 * Finds the name property, such as `function_name` for `aws_lambda_function`, or `bucket` if there is a
 * `bucket_prefix`.
 */
function nameProperty({ name: type, shape: { fields } }: ResourceType): string | undefined {
  const words = type.split('_');
  const nouns = words.slice(1).map((_, at) => words.slice(at + 1).join('_'));
  const prefixed = [...fields.keys()].filter((key) => fields.get(key)?.computed && fields.has(`${key}_prefix`));
  const named = nouns.flatMap((noun) => [`${noun}_name`, `${noun}_identifier`, `${noun}_id`]);
  return ['name', ...prefixed, ...named].find((key) => isText(fields.get(key)));
}

function identityParts({ name, shape, client }: ResourceType): string[] | undefined {
  const identity = client.schema.identities.get(name)?.shape.fields;
  const parts = [...(identity?.keys() ?? [])].filter((key) => !FILLED_IN.has(key) || shape.fields.get(key)?.required);
  const isGiven = (key: string): boolean => {
    const field = shape.fields.get(key);
    return key === 'id' || key === 'arn' ? field?.required === true : field?.settable === true;
  };
  return identity && parts.every(isGiven) ? parts.sort() : undefined;
}

function findNaming(type: ResourceType): Naming {
  const { fields } = type.shape;
  // A Kubernetes object has a uid in its metadata. The types that only patch an object have none.
  const metadata = fieldsOf(fields.get('metadata')?.shape);
  if (metadata?.has('uid') && metadata.has('name')) {
    const parts = ['namespace', 'name'].filter((key) => metadata.has(key)).map((key) => ['metadata', key]);
    return { name: ['metadata', 'name'], generates: metadata.has('generate_name'), parts, byIdentity: false };
  }
  const ofIdentity = identityParts(type);
  const ofTable = knownAbout(type).idForm?.match(/(?<=\{)\w+/g) ?? undefined;
  const name = nameProperty(type) ?? ofTable?.at(-1);
  const parts = ofIdentity ?? ofTable;
  const isFilledIn = name === 'name' || fields.has(`${name}_prefix`) || parts?.includes(name ?? '') === true;
  return {
    name: name === undefined ? undefined : [name],
    generates: isFilledIn && fields.get(name ?? '')?.computed === true,
    parts: parts?.map((key) => [key]),
    byIdentity: ofIdentity !== undefined,
  };
}

const namings = new WeakMap<object, Map<string, Naming>>();

export function namingOf(type: ResourceType): Naming {
  const ofClient = namings.get(type.client) ?? new Map<string, Naming>();
  const naming = ofClient.get(type.name) ?? findNaming(type);
  namings.set(type.client, ofClient.set(type.name, naming));
  return naming;
}

/** True if the provider will make up the name of a new object with these inputs. */
export function isNameGenerated(type: ResourceType, inputs: Value): boolean {
  const { name, generates } = namingOf(type);
  return generates && name !== undefined && valueAt(inputs, name) === undefined;
}

/** The properties that can distinguish two objects with the same name, although an identity schema leaves them out. */
export function scopeOf({ shape: { fields } }: ResourceType): string[] {
  const isScope = (key: string, { computed }: Field): boolean =>
    ['project', 'region', 'zone'].includes(key) || (!computed && /(?<!display|friendly)_name$/.test(key));
  return [...fields].flatMap(([key, field]) => (isText(field) && isScope(key, field) ? key : [])).sort();
}

/** True if the text is one whole part of an id or an ARN. */
export function isPartOf(id: string, text: string): boolean {
  const spaced = (one: string): string => `/${one.replace(/[/:|,@]+/g, '/').toLowerCase()}/`.replaceAll('//', '/');
  return text !== '' && spaced(id).includes(spaced(text));
}
