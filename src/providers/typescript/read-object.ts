import { declarationOf, isRequired, type Declarations } from '../../core/declaration.js';
import {
  containsSecret,
  containsUnknown,
  entriesOf,
  fieldOf,
  mappingOf,
  secret,
  withFields,
  type Mapping,
} from '../../core/value.js';
import type { Answer, Connection, Found, RealObject } from '../../plugin/provider-contract.js';
import {
  asId,
  badResult,
  callPlugin,
  convertLeniently,
  existingOf,
  ownershipIn,
  sectionOf,
  type Returned,
} from './call-plugin.js';
import { keepSpelling } from './keep-spelling.js';
import { buildOutputs } from './plan-outputs.js';
import { toPlugin } from './plugin-values.js';
import type { Bound, Fields } from './resource-type.js';

type RequestOf<Method extends 'read' | 'find' | 'import' | 'inherited'> = Parameters<Required<Connection>[Method]>[0];

/** What is known of an object beforehand. It decides spellings, and stands in for what a result leaves out. */
type Expected = Partial<RealObject>;

function convertLike(fields: Mapping, declarations: Declarations, expected: Mapping | undefined): Mapping {
  if (!expected) return convertLeniently(fields, declarations);
  const untold = entriesOf(declarations)
    .filter(([name, declared]) => isRequired(declarationOf(declared)) && !Object.hasOwn(fields, name))
    .map(([name]) => [name, fieldOf(expected, name)] as const);
  const converted = convertLeniently(withFields(fields, untold), declarations);
  return keepSpelling(converted, expected, { fields: declarations }, true) as Mapping;
}

/** The object that a call describes. What a service reports is a fact, so it is held to no rule. */
function objectOf(type: Bound, hook: string, returned: Returned, expected: Expected): Answer<RealObject | undefined> {
  if (!returned.fields) return { ok: true, value: undefined };
  const { definition } = type;
  const given = sectionOf(returned, 'inputs');
  const id = (hook === 'read' ? undefined : asId(fieldOf(returned.fields, 'id'))) ?? expected.id;
  const [refused] = returned.refused;
  if (!given || id === undefined || refused !== undefined) {
    const fault = refused ? `it holds ${refused}, which is not plain data` : `it has no "${given ? 'id' : 'inputs'}"`;
    return { ok: false, problems: [badResult(type, hook, fault)] };
  }
  const inputs = convertLike(given, definition.inputs, expected.inputs);
  const told = sectionOf(returned, 'outputs') ?? expected.outputs ?? {};
  const converted = convertLike(told, definition.outputs ?? {}, expected.outputs);
  const outputs = buildOutputs(definition.outputs, inputs, (name, { from = [] }) => {
    const value = fieldOf(converted, name);
    const hidden = from.some((input) => containsSecret(fieldOf(expected.inputs ?? {}, input)));
    return value !== undefined && hidden ? secret(value) : value;
  });
  const ownership = ownershipIn(returned);
  return { ok: true, value: { id, inputs, outputs, ...(ownership && { ownership }) } };
}

export async function readObject(type: Bound, request: RequestOf<'read'>): Promise<Answer<RealObject | undefined>> {
  const { prior, mark, signal } = request;
  const { definition } = type;
  if (!definition.read) return { ok: true, value: prior };
  const existing = existingOf(prior);
  const result = await callPlugin(type, { hook: 'read', signal, inputs: prior.inputs }, (context) =>
    definition.read?.({ ...context, ...existing, mark }),
  );
  return result.ok ? objectOf(type, 'read', result.value, prior) : { ok: false, problems: result.problems };
}

export async function findObject(type: Bound, { inputs, mark, signal }: RequestOf<'find'>): Promise<Answer<Found>> {
  const { definition } = type;
  if (!definition.find) return { ok: true, value: { status: definition.stateOnly ? 'absent' : 'cannot-tell' } };
  const plain = toPlugin(inputs);
  const result = await callPlugin(type, { hook: 'find', signal, inputs }, (context) =>
    definition.find?.({ ...context, inputs: plain, mark }),
  );
  if (!result.ok) return { ok: false, problems: result.problems };
  const found = objectOf(type, 'find', result.value, { inputs });
  if (!found.ok) return found;
  if (!found.value) return { ok: true, value: { status: 'absent' } };
  return { ok: true, value: { status: 'found', object: found.value, complete: !definition.resumable } };
}

export async function importObject(type: Bound, request: RequestOf<'import'>): Promise<Answer<RealObject | undefined>> {
  const { id, signal } = request;
  const { definition } = type;
  const inputs = containsUnknown(request.inputs) ? undefined : request.inputs;
  if (definition.import) {
    const result = await callPlugin(type, { hook: 'import', signal, inputs }, (context) =>
      definition.import?.({ ...context, id }),
    );
    return result.ok
      ? objectOf(type, 'import', result.value, { id, inputs })
      : { ok: false, problems: result.problems };
  }
  if (definition.read && inputs) {
    return readObject(type, { type: request.type, signal, mark: '', prior: { id, inputs, outputs: {} } });
  }
  const problem = definition.read
    ? {
        message: `${type.name} cannot be imported from its id alone`,
        hint: 'Write the resource with properties that are all known, and give the id as its "import" option.',
      }
    : { message: `${type.name} cannot be imported`, hint: 'Its provider has no way to read one that exists.' };
  return { ok: false, problems: [{ code: 'provider-error', ...problem }] };
}

export async function inheritedBy(type: Bound, request: RequestOf<'inherited'>): Promise<Answer<string[]>> {
  const { definition } = type;
  if (!definition.inherits) return { ok: true, value: [] };
  const open = (fields: Mapping): Fields =>
    toPlugin(mappingOf(entriesOf(fields).filter(([, value]) => !containsUnknown(value))));
  const given = { inputs: open(request.inputs), parent: request.parent && open(request.parent) };
  const result = await callPlugin(type, { hook: 'inherits', ...request }, async (context) => ({
    notes: await definition.inherits?.({ ...context, ...given }),
  }));
  if (!result.ok) return { ok: false, problems: result.problems };
  return { ok: true, value: [result.value.fields?.notes].flat().filter((note) => typeof note === 'string') };
}
