import { isError, type Problem } from '../../core/diagnostic.js';
import { valueAt, type Path } from '../../core/path.js';
import { prune, without } from '../../core/prune.js';
import { entriesOf, fieldOf, mappingOf, type Mapping, type Value } from '../../core/value.js';
import { askForPlan } from './plan-object.js';
import { readDiagnostics } from './read-diagnostics.js';
import { childShape, viewShape, type Field, type Shape } from './schema/shape.js';
import { CLIENT } from './session.js';
import type { ResourceType, Stored } from './stored-object.js';
import { decodeValue, encodeValue } from './values/codec.js';
import { sameTyped } from './values/compare.js';
import { markSecrets } from './values/mark-secrets.js';
import { toTyped } from './values/to-typed.js';
import { settablePart, toView } from './values/to-view.js';

/** Schemas call these settable, but they are there to be read. */
const READ_ONLY = new Set(['id', 'tags_all', 'arn']);

const BLANKS: readonly (Value | undefined)[] = [false, 0, ''];

function fieldAt(root: Shape, path: Path): Field | undefined {
  const parent = path.slice(0, -1).reduce((shape: Shape, step) => viewShape(childShape(shape, step)), root);
  return parent.kind === 'object' ? parent.fields.get(String(path.at(-1))) : undefined;
}

/** What the provider's validation says about a view. */
export async function problemsWith(type: ResourceType, inputs: Value): Promise<Problem[]> {
  const config = encodeValue(type.shape, toTyped(type.shape, inputs));
  const response = await type.session.call('validate', { type: type.name, config, client: CLIENT });
  return readDiagnostics(response, type, 'invalid-value');
}

/**
 * State holds values that may not be written together, such as a zone's name and its id, and zeros that a program may
 * not write at all. They go one at a time, those that the provider would fill in again first.
 */
async function dropRefused(type: ResourceType, start: Value): Promise<Value> {
  for (let inputs = start; ;) {
    const candidates = (await problemsWith(type, inputs)).flatMap((problem) => {
      const path = problem.path ?? [];
      const [field, value] = [fieldAt(type.shape, path), valueAt(inputs, path)];
      if (!field || field.required || value === undefined) return [];
      const rank = !value && isError(problem) ? 0 : field.computed ? (field.deprecated ? 1 : 2) : undefined;
      return rank === undefined ? [] : [{ path, rank, text: path.join('.') }];
    });
    const [first] = candidates.sort((a, b) => a.rank - b.rank || (a.text < b.text ? 1 : -1));
    if (!first) return inputs;
    inputs = without(inputs, first.path);
  }
}

async function changesOf(type: ResourceType, stored: Stored, inputs: Value): Promise<string[] | undefined> {
  const response = await askForPlan(type, stored, toTyped(type.shape, inputs));
  if (readDiagnostics(response, type, 'provider-error').some(isError)) return undefined;
  const planned = decodeValue(type.shape, response.state);
  return [...type.shape.fields]
    .filter(([name, { shape }]) => !sameTyped(shape, valueAt(stored.state, [name]), valueAt(planned, [name]), 'empty'))
    .map(([name]) => name);
}

/** Only a plan shows what the defaults are: which blanks must be written out, and which values need not be. */
async function dropDefaults(type: ResourceType, stored: Stored, view: Mapping, start: Mapping): Promise<Value> {
  const chosen = (name: string): boolean => {
    const field = type.shape.fields.get(name);
    // The provider fills in what it computes, unless the program had overridden its default with a blank.
    const mayBeWritten = !field?.computed || BLANKS.includes(fieldOf(view, name));
    return field?.form === 'value' && field.settable && !field.required && mayBeWritten;
  };
  const blanks = ((await changesOf(type, stored, start)) ?? []).filter(
    (name) => chosen(name) && !Object.hasOwn(start, name),
  );
  const inputs = mappingOf(
    [...entriesOf(start), ...blanks.map((name) => [name, fieldOf(view, name) ?? null] as const)].filter(
      ([, part]) => part !== null,
    ),
  );
  const left = await changesOf(type, stored, inputs);
  if (!left) return inputs;
  const isEnough = async (fewer: Mapping, [name]: Path): Promise<boolean> => {
    const changes = await changesOf(type, stored, fewer);
    if (!changes?.every((changed) => changed !== name && left.includes(changed))) return false;
    return !(await problemsWith(type, fewer)).some(isError);
  };
  return prune(inputs, isEnough, (path) => path.length === 1 && chosen(String(path[0])));
}

/** Properties that describe an object as it is, with secrets marked. A configured provider gives fewer of them. */
export async function minimalInputs(type: ResourceType, stored: Stored): Promise<Mapping> {
  const { shape, session, name } = type;
  const view = toView(shape, stored.state) as Mapping;
  const isOutput = (key: string): boolean =>
    shape.fields.get(key)?.computed === true &&
    (READ_ONLY.has(key) || (name === 'kubernetes_manifest' && key === 'object'));
  const settable = entriesOf(settablePart(shape, view) as Mapping).filter(([key]) => !isOutput(key));
  const valid = (await dropRefused(type, mappingOf(settable))) as Mapping;
  return markSecrets(shape, session.configured ? await dropDefaults(type, stored, view, valid) : valid) as Mapping;
}
