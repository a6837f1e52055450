/** Decides whether a planned object has the same real name as the one that exists. */
import { valueAt, type Path } from '../../../core/path.js';
import { containsSecret, entriesOf, mapChildren, reveal, sameValue, secret, UNKNOWN } from '../../../core/value.js';
import type { Mapping, Value } from '../../../core/value.js';
import type { Fact, PlannedObject, RealObject } from '../../../plugin/provider-contract.js';
import type { ResourceType } from '../stored-object.js';
import { isStateOnly } from './known-providers.js';
import { isLocalFile } from './local-files.js';
import { isNameGenerated, isPartOf, namingOf } from './naming.js';
import { itemKeyChange } from './table-items.js';

type Change = Pick<PlannedObject, 'action' | 'replaceCauses' | 'inputs' | 'outputs'>;

const textAt = (value: Value, path: Path): string | undefined => {
  const text = reveal(valueAt(value, path) ?? null);
  return typeof text === 'string' || typeof text === 'number' ? String(text) : undefined;
};

/** Many services ignore letter case, and a dot at the end of a domain. */
const loosely = (text: string): string => text.toLowerCase().replace(/\.$/, '');

function surelyDiffers(prior: RealObject, { inputs }: Change, path: Path): boolean {
  const [before, after] = [textAt(prior.outputs, path), textAt(inputs, path)];
  if (before === undefined || after === undefined) return false;
  // One may be the name of a thing, and the other its ARN.
  const isLongForm = (long: string, short: string): boolean => /^(arn|https):/.test(long) && isPartOf(long, short);
  return loosely(before) !== loosely(after) && !isLongForm(before, after) && !isLongForm(after, before);
}

/** True if the object's id is made of its inputs and ends in one of them, and those inputs do not change. */
function keepsId(prior: RealObject, { inputs }: Change): boolean {
  // The ARN of a secret has six random characters after its name.
  const id = (reveal(prior.id) as string).replace(/(?<=:secret:.*)-\w{6}$/, '');
  const spelling = Object.keys(prior.inputs).filter(
    (key) => key !== 'region' && isPartOf(id, textAt(prior.inputs, [key]) ?? ''),
  );
  const isWhole = spelling.some((key) => id.endsWith(textAt(prior.inputs, [key]) ?? ''));
  return isWhole && spelling.every((key) => sameValue(prior.inputs[key], inputs[key]));
}

/**
 * True if the provider generates a name that identifies the object. A name that is only an id, as for an Azure
 * role assignment, does not count.
 */
function hasRandomName(type: ResourceType, inputs: Mapping): boolean {
  const { name = [], parts = [] } = namingOf(type);
  const identifies = parts.some((part) => sameValue(part, name)) || type.shape.fields.has(`${name[0]}_prefix`);
  return identifies && isNameGenerated(type, inputs);
}

/** The AWS provider leaves an object as it is if its state has `skip_destroy`. */
export function deletesNothing({ name }: ResourceType, prior: RealObject): boolean {
  return name.startsWith('aws_') && reveal(prior.outputs['skip_destroy'] ?? null) === true;
}

/** Creating one of these adds a numbered revision beside the earlier ones of the same name. */
const REVISIONS = new Set(['aws_ecs_task_definition', 'aws_lambda_layer_version']);

export function mustDeleteFirst(type: ResourceType, prior: RealObject | undefined, change: Change): Fact {
  if (isStateOnly(type.client.launch.source) || hasRandomName(type, change.inputs)) return false;
  if (!prior) return 'unknown';
  if (REVISIONS.has(type.name) && deletesNothing(type, prior)) return false;
  if (isLocalFile(type)) return surelyDiffers(prior, change, ['filename']) ? false : 'unknown';
  const { name, parts = [] } = namingOf(type);
  const isFixed = (path: Path): boolean => change.replaceCauses.some((cause) => sameValue(cause.path, path));
  if (itemKeyChange(type.name, reveal(prior.outputs), reveal(change.inputs)).length > 0) return false;
  if ([...parts, ...(name && isFixed(name) ? [name] : [])].some((path) => surelyDiffers(prior, change, path)))
    return false;
  return keepsId(prior, change) || 'unknown';
}

/**
 * Handles an update of the name from which the id is made. Providers on the older SDK plan the old id and ARN,
 * so every output that holds the old name is made unknown.
 */
export function asRename(
  type: ResourceType,
  prior: RealObject | undefined,
  change: Change,
): Pick<PlannedObject, 'renames' | 'outputs'> {
  const { name } = namingOf(type);
  const { action, inputs, outputs } = change;
  const old = prior && name && action === 'update' ? textAt(prior.outputs, name) : undefined;
  if (!prior || !name || !old || valueAt(inputs, name) === undefined || sameValue(valueAt(inputs, name), old))
    return { outputs };
  // A label may be equal to the property from which the id is really made.
  const isLabel = Object.keys(inputs).some((key) => key.endsWith('_id') && sameValue(inputs[key], old));
  if (isLabel || !isPartOf(reveal(prior.id) as string, old)) return { outputs };
  const stale = entriesOf(outputs).filter(
    ([key]) => !Object.hasOwn(inputs, key) && isPartOf(textAt(outputs, [key]) ?? '', old),
  );
  const keys = new Set<unknown>(stale.map(([key]) => key));
  const unknown = (output: Value): Value => (containsSecret(output) ? secret(UNKNOWN) : UNKNOWN);
  return {
    renames: true,
    outputs: mapChildren(outputs, (output, key) => (keys.has(key) ? unknown(output) : output)) as Mapping,
  };
}
