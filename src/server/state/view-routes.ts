/** What a stack's state says, for those who may not read its files. No secret is decrypted. */
import Type, { type Static } from 'typebox';
import { display, type JsonObject } from '../../core/value.js';
import type { Change, Report, Summary } from '../../report/report.js';
import { membersIn, objectsIn, pathOf, type CreateIntent, type State, type StateObject } from '../../state/index.js';
import { found } from '../http/refusal.js';
import { route, type Route } from '../http/route.js';
import {
  Count,
  Described,
  Fields,
  IN_STACK,
  numberBefore,
  Page,
  pageOf,
  PAGING,
  STACK_URL,
  Text,
} from '../http/schemas.js';
import type { Server } from '../server.js';
import { findStack, type StackName } from '../stacks/stacks.js';
import { historyEntryIn, isLocked, pathsIn } from './files.js';
import { readStackState } from './read-stack-state.js';

/** A loop that depends on a loop would otherwise make a list of millions. */
const LISTED_DEPENDENCIES = 100;

const Resource = Fields({
  key: Type.String({ description: 'An address may have several objects while one replaces another' }),
  address: Type.String(),
  type: Type.String(),
  id: Type.Optional(Type.String()),
  status: Type.Enum(['deployed', 'pending', 'incomplete', 'retired']),
  dependsOn: Type.Array(Type.String(), {
    description: `Addresses. A list of resources has the first ${LISTED_DEPENDENCIES}`,
  }),
  protect: Type.Boolean(),
});
export type Resource = Static<typeof Resource>;

const Values = Described<JsonObject>('Values by name. A secret is shown as [secret]');
const ResourceDetails = Fields({ ...Resource.properties, provider: Type.String(), inputs: Values, outputs: Values });
export type ResourceDetails = Static<typeof ResourceDetails>;

/** The part of an entry of `drystone history --json` that the server's clients rely on. */
export interface PastRun {
  readonly number: number;
  readonly operation: string;
  readonly user: string;
  readonly message?: string;
  readonly started: string;
  readonly ended?: string;
  readonly commit?: string;
  readonly status: 'running' | 'unfinished' | Report['status'];
  readonly summary?: Summary;
  readonly changes: readonly Pick<Change, 'address' | 'type' | 'action' | 'status'>[];
}

type Tracked = StateObject | CreateIntent;

interface View {
  readonly state: State;
  /** By address. */
  readonly tracked: readonly Tracked[];
  describe(record: Tracked, most?: number): Resource;
}

function statusOf(record: Tracked): Resource['status'] {
  if ('action' in record) return 'pending';
  if (record.retired) return 'retired';
  return record.incomplete ? 'incomplete' : 'deployed';
}

function viewOf(state: State): View {
  const { compare } = new Intl.Collator('en', { numeric: true });
  const tracked = [...state.objects, ...state.intents.filter((intent) => intent.action === 'create')];
  const addresses = new Map(tracked.map(({ key, address }) => [key, address]));
  const membersOf = membersIn(state);
  const expanded = new Map<string, string[]>();
  function dependenciesOf({ dependencies }: Tracked): string[] {
    const list = dependencies.join();
    const known = expanded.get(list) ?? [
      ...new Set(objectsIn(dependencies, membersOf).flatMap((key) => addresses.get(key) ?? [])),
    ];
    expanded.set(list, known);
    return known;
  }
  return {
    state,
    tracked: tracked.sort((a, b) => compare(a.address, b.address)),
    describe: (record, most) => ({
      key: record.key,
      address: record.address,
      type: record.type,
      ...(record.id !== undefined && { id: display(record.id) as string }),
      status: statusOf(record),
      dependsOn: dependenciesOf(record).slice(0, most),
      protect: Boolean(record.protect),
    }),
  };
}

/** The view that each server made last, since a client asks for one page after another. */
const lastViews = new WeakMap<Server, { readonly version: string; readonly view: View }>();

async function readView(server: Server, name: StackName): Promise<View> {
  const { id, created, revision } = await findStack(server.db, name);
  const version = `${id} ${created} ${revision}`;
  const last = lastViews.get(server);
  const view = last?.version === version ? last.view : viewOf(await readStackState(server.db, id));
  lastViews.set(server, { version, view });
  return view;
}

export const VIEW_ROUTES: readonly Route[] = [
  route({
    method: 'GET',
    url: `${STACK_URL}/resources`,
    summary: "List a stack's resources, by address",
    access: 'read',
    params: IN_STACK,
    query: { ...PAGING, search: Type.Optional(Text(200)) },
    response: Fields({ ...Page(Resource).properties, total: Count }),
    async handle({ server, params, query: { limit = 100, after, search = '' } }) {
      const view = await readView(server, params);
      const words = search.toLowerCase();
      const all = view.tracked.filter(({ address, type }) => `${address} ${type}`.toLowerCase().includes(words));
      const start = /^\d{1,9}$/.test(after ?? '') ? Number(after) : 0;
      const items = all.slice(start, start + limit).map((record) => view.describe(record, LISTED_DEPENDENCIES));
      return { items, total: all.length, ...(start + limit < all.length && { next: String(start + limit) }) };
    },
  }),
  route({
    method: 'GET',
    url: `${STACK_URL}/resources/:key`,
    summary: 'Get the values of one resource, with its secrets hidden',
    access: 'read',
    params: { ...IN_STACK, key: Text(100) },
    response: ResourceDetails,
    async handle({ server, params }) {
      const view = await readView(server, params);
      const record = found(
        view.tracked.find(({ key }) => key === params.key),
        'such resource',
      );
      return {
        ...view.describe(record),
        provider: view.state.providers.find(({ key }) => key === record.provider)?.name ?? '',
        inputs: display(record.inputs) as JsonObject,
        outputs: display('action' in record ? {} : record.outputs) as JsonObject,
      };
    },
  }),
  route({
    method: 'GET',
    url: `${STACK_URL}/outputs`,
    summary: "Get a stack's outputs, with its secrets hidden",
    access: 'read',
    params: IN_STACK,
    response: Fields({ outputs: Values }),
    handle: async ({ server, params }) => ({
      outputs: display((await readView(server, params)).state.outputs) as JsonObject,
    }),
  }),
  route({
    method: 'GET',
    url: `${STACK_URL}/history`,
    summary: "List what has changed a stack's state, on the server or from a command line, the newest first",
    access: 'read',
    params: IN_STACK,
    query: PAGING,
    response: Page(Described<PastRun>('An entry as drystone history --json gives it')),
    async handle({ server, params, query }) {
      const { id } = await findStack(server.db, params);
      const rows = pathsIn(server.db, id, 'history/')
        .select('content')
        .where('path', '<', pathOf('history', numberBefore(query.after)))
        .clearOrderBy()
        .orderBy('path', 'desc');
      const page = await pageOf(rows, query, ({ path }) => Number(/\d+/.exec(path)?.[0]));
      const isBusy = !query.after && (await isLocked(server, server.db, id));
      const items = page.items
        .flatMap(({ content }) => (historyEntryIn(content) as PastRun | undefined) ?? [])
        .map((entry, at): PastRun =>
          entry.status === 'running' && !(isBusy && at === 0) ? { ...entry, status: 'unfinished' } : entry,
        );
      return { ...page, items };
    },
  }),
];
