/**
 * Lets a Terraform provider validate and plan in a sandbox. Its settings are built afresh from a recipe, and its process
 * is confined. A provider that has no recipe is never configured.
 */
import { valueAt } from '../../../core/path.js';
import {
  entriesOf,
  isUnknown,
  mapChildren,
  mappingOf,
  reveal,
  UNKNOWN,
  type Mapping,
  type Value,
} from '../../../core/value.js';
import type {
  Answer,
  PlannedObject,
  ProviderContext,
  RealObject,
  Rehearsal,
} from '../../../plugin/provider-contract.js';
import { catchFailure } from '../../catch-failure.js';
import { withInputs } from '../check-inputs.js';
import { configure, factsOf } from '../connect.js';
import { takesOver } from '../find/find-existing.js';
import { lookUp } from '../look-up.js';
import { planObject, type Decider, type PrivatePlan } from '../plan-object.js';
import { CAPABILITIES, ProviderClient } from '../provider-client.js';
import { checkResponse } from '../read-diagnostics.js';
import { requestPlan } from '../request-plan.js';
import { declareSettings } from '../schema/declare.js';
import {
  fromBase64,
  realObjectOf,
  resourceType,
  seal,
  unseal,
  type ResourceType,
  type Stored,
} from '../stored-object.js';
import { decodeValue } from '../values/codec.js';
import { toTyped } from '../values/to-typed.js';
import { toView } from '../values/to-view.js';
import { approximate, approximately, exactly, unlessRefused, withUnknowns } from './approximate.js';
import { fillUnknowns, inventState, type Rehearsing } from './invent-state.js';
import type { Recipe } from './recipe.js';
import { recipeFor } from './recipes.js';
import { startStub, type Stub } from './stub.js';

interface Running extends Rehearsing {
  /** Left out if the provider is not configured. */
  readonly stub?: Stub;
  readonly decider: Decider;
}

/** A real create also fills in what the plan left empty. This takes what the next plan would change, so that it is empty. */
async function settled(type: ResourceType, stored: Stored, config: Value, stub: Stub): Promise<Stored> {
  const { shape } = type;
  const replan = async (): Promise<Value> => {
    const response = await requestPlan(type, stored, config);
    checkResponse(response, type);
    return decodeValue(shape, response.state);
  };
  const next = await catchFailure([], () => unlessRefused(stub, replan));
  if (!next.ok || !next.value) return stored;
  const view = toView(shape, stored.state);
  return {
    ...stored,
    state: fillUnknowns(shape, next.value, (part, path) => toTyped(part, valueAt(view, path) ?? null)),
  };
}

async function inventObject(
  running: Running,
  type: ResourceType,
  planned: PlannedObject,
  seed: string,
): Promise<RealObject> {
  const { client, shape, version } = type;
  const notes = unseal<PrivatePlan>(planned.private as NonNullable<PlannedObject['private']>);
  const decoded = (text: string | undefined): Value => decodeValue(shape, { msgpack: fromBase64(text) });
  // After a rename, the plan shows as unknown the id and the ARN that the provider has planned to keep.
  const isStale = (key: string): boolean => planned.renames === true && isUnknown(planned.outputs[key]);
  const typed = mapChildren(decoded(notes.planned), (part, key) => (isStale(String(key)) ? UNKNOWN : part));
  const { forProvider, forProgram } = await inventState(running, type, typed, seed);
  const first: Stored = { writer: client.version, schemaVersion: version, state: forProvider, private: notes.private };
  const stored = running.stub ? await settled(type, first, decoded(notes.config), running.stub) : first;
  const description = { inputs: planned.inputs, shown: planned.outputs, fallbackId: `sandbox-${seed.slice(0, 8)}` };
  return { ...realObjectOf(type, { ...stored, state: forProgram }, description), private: seal(stored) };
}

function rehearsalOf(running: Running, context: ProviderContext): Rehearsal {
  const { client, recipe, settings, stub, decider } = running;
  const place = recipe?.place(settings);
  return {
    place,
    plan: (request) => planObject(client, request, context, place, decider),
    invent: ({ type, planned, prior, seed }) =>
      catchFailure([planned.inputs, planned.outputs], async () =>
        prior && !planned.private
          ? { ...prior, inputs: planned.inputs }
          : inventObject(running, resourceType(client, type), planned, seed),
      ),
    lookup({ type, inputs, seed, signal }) {
      if (stub && recipe?.pureLookups.includes(type)) return lookUp(client, type, inputs, signal);
      return lookUp(client, type, inputs, signal, async (_client, checked) => {
        const invented = await inventState(running, checked, withUnknowns(checked.shape, checked.typed), seed, true);
        return invented.forProgram;
      });
    },
    factsOf: (type, object) => factsOf(client, { instance: context.name, place }, type, object),
    computes: (type) => recipe?.pureLookups.includes(type) === true,
    criteriaOf: (inputs) => recipe?.criteriaOf?.(inputs) ?? inputs,
    overwrites: (type, inputs) => takesOver(resourceType(client, type), inputs),
    counterpartOf: (type, outputs) => recipe?.counterpartOf?.(type, outputs),
    async close() {
      if (!stub) return;
      await client.close();
      stub.close();
    },
  };
}

/** Each answer is asked for once. */
function prober(client: ProviderClient, stub: Stub): Rehearsing['probe'] {
  const answers = new Map<string, Promise<string>>();
  const ask = async (type: string, id: string): Promise<string> => {
    if (!client.schema.resources.get(type)) return '';
    const call = (): ReturnType<typeof client.call<'import'>> =>
      client.call('import', { type, id, capabilities: CAPABILITIES });
    const response = await unlessRefused(stub, call, 1).catch(() => undefined);
    return response?.diagnostics.map(({ summary, detail }) => `${summary}\n${detail}`).join('\n') ?? '';
  };
  return (type, id) => {
    const answer = answers.get(`${type} ${id}`) ?? ask(type, id);
    answers.set(`${type} ${id}`, answer);
    return answer;
  };
}

async function start(
  offline: ProviderClient,
  recipe: Recipe,
  settings: Mapping,
  context: ProviderContext,
): Promise<Answer<Running | undefined>> {
  const { launch, schema, version } = offline;
  const { signal } = context;
  const stub = await startStub(recipe.answer);
  const { shape } = schema.settings;
  const all = entriesOf({ ...settings, ...recipe.signIn(`http://${stub.address}`) });
  const written = mappingOf(all.filter(([name]) => shape.fields.has(name)));
  const unchecked = {
    name: `the provider ${context.name}`,
    shape,
    written,
    declarations: declareSettings(schema.settings),
    secrets: [],
  };
  let client: ProviderClient | undefined;
  const answer = await withInputs(unchecked, async (checked): Promise<Running | undefined> => {
    const configured = {
      lookups: new Set(recipe.pureLookups),
      probes: { has: (id: string) => recipe.isProbe?.(id) === true },
    };
    const started = (client = new ProviderClient(
      { ...launch, confinement: { stub: stub.address, configured } },
      schema,
      version,
      {
        config: settings,
        signal,
        async configure(plugin) {
          await configure(plugin, checked, signal);
        },
      },
    ));
    const plugin = await unlessRefused(stub, () => started.running());
    return (
      plugin && {
        client: started,
        recipe,
        settings,
        stub,
        probe: prober(started, stub),
        decider: exactly(stub, recipe),
      }
    );
  });
  if (answer.ok && answer.value) return answer;
  await client?.close();
  stub.close();
  return answer;
}

export async function rehearse(
  offline: ProviderClient,
  config: Mapping,
  context: ProviderContext,
): Promise<Answer<Rehearsal>> {
  const recipe = recipeFor(offline.launch.source);
  const copied = entriesOf(config).filter(([name, value]) => recipe?.copied.includes(name) && reveal(value) !== null);
  const settings = { ...recipe?.defaults, ...recipe?.derived?.(mappingOf(copied)), ...mappingOf(copied) };
  const started = recipe && (await start(offline, recipe, settings, context));
  if (started && !started.ok) return started;
  const decider = recipe
    ? approximately('this version of its provider cannot start without the real service')
    : approximate;
  const unconfigured = { client: offline, recipe, settings, decider, probe: () => Promise.resolve('') };
  return { ok: true, value: rehearsalOf(started?.value ?? unconfigured, context) };
}
