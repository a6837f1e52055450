// The programs that the model-based test edits, and their graphs.
import fc from 'fast-check';
import type { GraphNode, NodeValues, ResourceGraph } from '../../src/core/graph.js';
import { valueAt } from '../../src/core/path.js';
import { secret, type Value } from '../../src/core/value.js';

export const SECRET = 'planted-s3cret-text';
export const TIMEOUT = 1000;
export const SLOTS = 6;
export const slot = fc.nat(SLOTS - 1);
const sometimes = <T>(arbitrary: fc.Arbitrary<T>, oneIn: number) =>
  fc.oneof({ weight: oneIn - 1, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary });
const flag = (oneIn: number) => sometimes(fc.constant(true), oneIn);

/** Numbers refer to other slots, and count only if that slot comes earlier in the program. */
const FIELDS = {
  type: fc.constantFrom('Thing', 'Thing', 'Plain', 'Blind', 'Box'),
  name: fc.option(fc.constantFrom('own', 'own', 'own', 'shared-1', 'shared-2'), { nil: undefined, freq: 3 }),
  fixed: fc.option(fc.oneof(fc.constantFrom('x', 'y'), slot), { nil: undefined }),
  /** The replacing input is unknown whenever that slot changes, but comes out the same. */
  shaky: sometimes(slot, 5),
  uses: fc.uniqueArray(slot, { maxLength: 2 }),
  throughVariable: flag(3),
  dependsOn: sometimes(slot, 4),
  replaceWith: sometimes(slot, 5),
  box: sometimes(slot, 2),
  boxAsText: flag(2),
  value: fc.option(fc.constantFrom('one', 'two', SECRET), { nil: undefined }),
  provider: fc.constantFrom('main', 'main', 'main', 'other'),
  protect: flag(14),
  retainOnDelete: flag(14),
  deleteBeforeReplace: flag(4),
  ignoreValue: flag(10),
  replaceOnValue: flag(10),
  secretId: flag(10),
  timed: flag(3),
};
export const spec = fc.record(FIELDS);
export type Spec = typeof spec extends fc.Arbitrary<infer T> ? T : never;
export const change = fc.oneof(
  ...[...Object.keys(FIELDS), 'fixed', 'fixed', 'uses', 'value'].map((key) =>
    fc.record({ [key]: FIELDS[key as keyof Spec] as fc.Arbitrary<unknown> }),
  ),
) as fc.Arbitrary<Partial<Spec>>;

export interface Entry extends Spec {
  slot: number;
  address: string;
  aliases: string[];
  import?: string | undefined;
}

export interface Program {
  entries: Entry[];
  regions: { main: string; other: string };
}

export type Read = (entry: Entry, field: string) => Value;

export const nameOf = ({ name, slot }: Entry) => (name === 'own' ? `name-${slot}` : name);

function earlier({ entries }: Program, entry: Entry, wanted: unknown) {
  return entries.slice(0, entries.indexOf(entry)).find((other) => other.slot === wanted);
}

export function inputsOf(program: Program, entry: Entry, read: Read) {
  const at = (wanted: unknown) => earlier(program, entry, wanted);
  const fixedFrom = at(entry.fixed);
  const shaky = at(entry.shaky);
  const box = at(entry.box);
  const inBox = box?.type === 'Box' && program.regions[box.provider] === program.regions[entry.provider];
  const uses = entry.uses.flatMap((wanted) => at(wanted) ?? []).map((other) => read(other, 'id'));
  const literal = typeof entry.fixed === 'string' ? entry.fixed : undefined;
  const echo = shaky && read(shaky, 'echo');
  const unknownEcho = echo !== undefined && JSON.stringify(echo).includes('known after');
  const inputs = {
    name: nameOf(entry),
    fixed: fixedFrom ? read(fixedFrom, 'id') : unknownEcho ? echo : literal,
    uses: uses.length > 0 ? uses : undefined,
    box: inBox ? (entry.boxAsText && nameOf(box) ? nameOf(box) : read(box, 'name')) : undefined,
    value: entry.value === SECRET ? secret(SECRET) : entry.value,
  };
  return Object.fromEntries(Object.entries(inputs).filter(([, value]) => value !== undefined)) as Record<string, Value>;
}

export function graphOf(program: Program): ResourceGraph {
  const located = { locate: () => undefined };
  const done = <T>(value: T) => Promise.resolve({ value, diagnostics: [] });
  const nodes: GraphNode[] = Object.entries(program.regions).map(([name, region]) => ({
    ...located,
    kind: 'provider',
    id: `provider:${name}`,
    name,
    source: 'fake',
    allowInSandbox: false,
    dependsOn: [],
    config: () => done({ region }),
  }));

  for (const entry of program.entries) {
    const idOf = (other: Entry) => (entry.throughVariable ? `var:${other.address}` : other.address);
    const provider = `provider:${entry.provider}`;
    const dependsOn = new Set([provider, earlier(program, entry, entry.dependsOn)?.address ?? provider]);
    const named = earlier(program, entry, entry.replaceWith);
    if (named) dependsOn.add(idOf(named));
    inputsOf(program, entry, (other) => dependsOn.add(idOf(other)).size);
    const read =
      (values: NodeValues): Read =>
      (other, field) =>
        valueAt(values.get(idOf(other)), [field])!;
    nodes.push(
      {
        ...located,
        kind: 'resource',
        id: entry.address,
        type: `fake:${entry.type}`,
        providerType: entry.type,
        provider,
        dependsOn: [...dependsOn],
        inputs: (values) => done(inputsOf(program, entry, read(values))),
        options: {
          protect: entry.protect,
          retainOnDelete: entry.retainOnDelete,
          deleteBeforeReplace: entry.deleteBeforeReplace,
          replaceWith: named && [idOf(named)],
          aliases: entry.aliases,
          additionalSecretOutputs: entry.secretId && ['id'],
          timeouts: entry.timed && { create: TIMEOUT, update: TIMEOUT, delete: TIMEOUT },
          import: entry.import,
          ignoreChanges: entry.ignoreValue ? [['value']] : [],
          replaceOnChanges: entry.replaceOnValue ? [['value']] : [],
        },
      },
      {
        kind: 'value',
        id: `var:${entry.address}`,
        dependsOn: [entry.address],
        evaluate: (values) => done(values.get(entry.address)!),
      },
    );
  }
  return { nodes, outputs: new Map(program.entries.map(({ address }) => [address, `var:${address}`])) };
}
