import type { Diagnostic } from '../../core/diagnostic.js';
import { entriesOf, mappingOf, type Mapping } from '../../core/value.js';
import type { Connected, ProviderDefinition } from '../../plugin/define-provider.js';
import { guardCall, spanOfStack } from '../../plugin/guard-call.js';
import type {
  Answer,
  Connection,
  Place,
  Planner,
  Provider,
  ProviderContext,
  ProviderTraits,
  ResourceSchema,
  TypeSchema,
} from '../../plugin/provider-contract.js';
import { applyObject, setMark } from './apply-object.js';
import { providerFaults } from './provider-faults.js';
import { lookUp, lookUpResource, lookupSchemaOf } from './look-up.js';
import { planObject } from './plan-object.js';
import { toPlugin } from './plugin-values.js';
import { findObject, importObject, inheritedBy, readObject } from './read-object.js';
import type { Bound, Instance, LookupType, Origin, ResourceType } from './resource-type.js';

interface Types {
  readonly resources: ReadonlyMap<string, ResourceType>;
  readonly lookups: ReadonlyMap<string, LookupType>;
}

type Refusal = Answer<never> & { readonly ok: false };

/** A plugin's definition states every fact, and what it leaves out does not apply. */
const TRAITS: ProviderTraits = {
  planMakesCalls: false,
  keepsPrivateNotes: false,
  looseInputs: false,
  unknownRelations: false,
  unknownFiles: false,
};

function bind<Definition>(instance: Instance, type: string, definition: Definition): Bound<Definition> {
  return { instance, definition, name: `${instance.context.name}:${type}` };
}

/** State may hold a type that a newer version of its provider has dropped. */
function noSuchType({ context }: Instance, type: string): Refusal {
  const message = `the provider ${context.name} has no type ${JSON.stringify(type)}`;
  const hint = 'Use a version of the provider that has it, or let go of the resource with "drystone state forget".';
  return { ok: false, problems: [{ code: 'plugin-error', message, hint }] };
}

async function onResource<T>(
  types: Types,
  instance: Instance,
  type: string,
  call: (bound: Bound) => T | Promise<T>,
): Promise<T | Refusal> {
  const definition = types.resources.get(type);
  return definition ? call(bind(instance, type, definition)) : noSuchType(instance, type);
}

function plannerOf(types: Types, instance: Instance): Planner {
  return { plan: (request) => onResource(types, instance, request.type, (type) => planObject(type, request)) };
}

function connectionOf(types: Types, instance: Instance, close: () => Promise<void>): Connection {
  return {
    ...plannerOf(types, instance),
    place: typeof instance.place === 'object' ? instance.place : undefined,
    async apply(request) {
      const result = await onResource(types, instance, request.type, (type) => applyObject(type, request));
      return 'outcome' in result ? result : { outcome: 'failed', problems: result.problems };
    },
    read: (request) => onResource(types, instance, request.type, (type) => readObject(type, request)),
    find: (request) => onResource(types, instance, request.type, (type) => findObject(type, request)),
    import: (request) => onResource(types, instance, request.type, (type) => importObject(type, request)),
    setMark: (request) => onResource(types, instance, request.type, (type) => setMark(type, request)),
    inherited: (request) => onResource(types, instance, request.type, (type) => inheritedBy(type, request)),
    lookup(request) {
      const definition = types.lookups.get(request.type);
      if (definition) return lookUp(bind(instance, request.type, definition), request);
      return onResource(types, instance, request.type, (type) => lookUpResource(type, request));
    },
    // What a type says of all its objects holds too for those that were recorded before it said so.
    factsOf(type) {
      const definition = types.resources.get(type);
      return definition?.holdsData === true && !definition.claim ? { holdsData: true } : undefined;
    },
    close,
  };
}

function placeOf(connected: Connected<unknown> | undefined): Place | undefined {
  if (!connected?.place) return undefined;
  const parts = entriesOf<string | undefined>(connected.place).filter(([, part]) => part !== undefined);
  return Object.freeze(mappingOf(parts.map(([name, part]) => [name, String(part)])));
}

async function connect(definition: ProviderDefinition, types: Types, instance: Instance): Promise<Answer<Connection>> {
  const { files, ...context } = instance.context;
  const guard = { what: `connecting to ${context.name}`, dir: files.dir, file: instance.origin.file };
  const config = toPlugin(instance.config) as never;
  const result = await guardCall(() => definition.connect?.({ ...context, config, dir: files.dir }), {
    ...guard,
    signal: context.signal,
  });
  if (!result.ok) return { ok: false, problems: result.problems };
  const connected = result.value;
  // The work is done and saved by the time of closing, so a failure to close has nothing to tell the user.
  const close = async (): Promise<void> => {
    await guardCall(() => connected?.close?.(), guard);
  };
  const place = placeOf(connected);
  const connection = connectionOf(types, { ...instance, place, client: connected?.client }, close);
  const identity = typeof connected?.identity === 'string' ? connected.identity : undefined;
  return { ok: true, value: { ...connection, identity } };
}

function resourceSchemaOf(type: ResourceType): ResourceSchema {
  const { description, example, inputs, outputs = {}, stateOnly = false, escapesSandbox = false } = type;
  const nameInput = type.naming && (type.naming.input ?? 'name');
  return { description, example, inputs, outputs, stateOnly, escapesSandbox, nameInput };
}

/** Derives the engine's contract from what a plugin author wrote. `dir` is the project's folder, for messages. */
export function adaptProvider(exported: unknown, origin: Origin, dir = '.'): Answer<Provider> {
  const problems = Array.from(providerFaults(exported), (fault): Diagnostic => {
    const message = `the provider ${origin.source} is not valid: ${fault}`;
    return { code: 'plugin-error', message, span: spanOfStack(undefined, dir, origin.file) };
  });
  if (problems.length > 0) return { ok: false, problems };

  const definition = exported as ProviderDefinition;
  const types: Types = {
    resources: new Map(entriesOf((definition.resources ?? {}) as Record<string, ResourceType>)),
    lookups: new Map(entriesOf((definition.lookups ?? {}) as Record<string, LookupType>)),
  };
  const resourceSchemas = new Map<string, ResourceSchema>();
  const lookupSchemas = new Map<string, TypeSchema>();
  for (const [name, type] of types.resources) {
    resourceSchemas.set(name, resourceSchemaOf(type));
    if (type.lookup) lookupSchemas.set(name, lookupSchemaOf(type));
  }
  for (const [name, { description, example, inputs, outputs }] of types.lookups) {
    lookupSchemas.set(name, { description, example, inputs, outputs });
  }
  const instanceOf = (config: Mapping, context: ProviderContext): Instance => {
    return { origin, config, context, place: 'unknown' };
  };
  const provider: Provider = {
    version: definition.version,
    description: definition.description,
    traits: TRAITS,
    settings: definition.config ?? {},
    resourceTypes: [...resourceSchemas.keys()],
    lookupTypes: [...lookupSchemas.keys()],
    resourceSchema: (type) => resourceSchemas.get(type),
    lookupSchema: (type) => lookupSchemas.get(type),
    sandbox: definition.sandbox,
    offline: (config, context) => plannerOf(types, instanceOf(config, context)),
    connect: (config, context) => connect(definition, types, instanceOf(config, context)),
  };
  return { ok: true, value: provider };
}
