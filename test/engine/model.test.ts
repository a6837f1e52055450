// Sequences of edits, drift, faults and crashes, after which the engine must still converge and clean up.
// For a longer search: MODEL_RUNS=20000 MODEL_SEED=7 npx vitest run test/engine/model.test.ts
import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { reveal } from '../../src/core/value.js';
import { adopt, forget } from '../../src/engine/edit-state.js';
import { isChanged } from '../../src/engine/plan/plan.js';
import { change, inputsOf, nameOf, slot, SLOTS, spec, type Entry } from './model-program.js';
import { World } from './model-world.js';

const maybe = <T>(arbitrary: fc.Arbitrary<T>, oneIn: number) =>
  fc.oneof({ weight: oneIn - 1, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary });

const attempt = fc.record({
  faults: maybe(fc.array(maybe(fc.constantFrom('before', 'after', 'partway', 'slow'), 2), { maxLength: 6 }), 3),
  staleFind: fc.boolean(),
  crashAt: maybe(fc.nat(24), 5),
  interruptAt: maybe(fc.nat(16), 12),
  saved: fc.boolean(),
  keepGoing: fc.boolean(),
  refresh: fc.boolean(),
  target: maybe(slot, 7),
  exclude: maybe(slot, 5),
  replace: maybe(slot, 8),
  jitter: fc.nat(9),
});

const weighted = <const K extends string, T extends object>(
  weight: number,
  kind: K,
  fields: { [F in keyof T]: fc.Arbitrary<T[F]> },
) => ({
  weight,
  arbitrary: fc.record(fields).map((chosen) => ({ kind, ...(chosen as T) })),
});

const command = fc.oneof(
  weighted(10, 'change', { slot, change }),
  weighted(2, 'set', { slot, spec }),
  weighted(2, 'remove', { slot }),
  weighted(2, 'rename', { slot, alias: fc.boolean() }),
  weighted(2, 'move-last', { slot }),
  weighted(1, 'region', { region: fc.constantFrom('east', 'west', 'north') }),
  weighted(1, 'import', { slot }),
  weighted(2, 'drift', { index: fc.nat(), remove: fc.boolean() }),
  weighted(10, 'up', { attempt }),
  weighted(1, 'destroy', { attempt }),
);
type Command = typeof command extends fc.Arbitrary<infer T> ? T : never;

/** What a user would be told no to. Each is checked for its own cause by the named cases. */
const FAIR_REFUSALS = [
  'protected',
  'likely-rename',
  'parent-removed',
  'name-taken',
  'target-refused',
  'import-refused',
  'not-found',
  'interrupted',
];

async function perform(world: World, step: Command, serial: number) {
  const { program, cloud } = world;
  const find = (wanted: number | undefined) => program.entries.find((entry) => entry.slot === wanted);
  const entry = 'slot' in step ? find(step.slot) : undefined;
  const others = program.entries.filter((other) => other !== entry);
  switch (step.kind) {
    case 'change':
      return entry && Object.assign(entry, step.change);
    case 'set':
      return entry
        ? Object.assign(entry, step.spec)
        : program.entries.push({ ...step.spec, slot: step.slot, address: `r${step.slot}-${serial}`, aliases: [] });
    case 'remove':
      return (program.entries = others);
    case 'rename':
      return (
        entry &&
        Object.assign(entry, {
          address: `r${entry.slot}-${serial}`,
          aliases: step.alias ? [entry.address, ...entry.aliases] : [],
        })
      );
    case 'move-last':
      return entry && (program.entries = [...others, entry]);
    case 'region':
      return (program.regions.main = step.region);
    case 'import': {
      if (entry) return;
      const name = `imported-${serial}`;
      const { id } = cloud.add('Thing', program.regions.main, { name, value: 'by hand' });
      world.unmanaged.add(id);
      const [plain] = fc.sample(spec, { seed: 1, numRuns: 1 });
      const bare = { type: 'Thing', name, provider: 'main', fixed: undefined, shaky: undefined, box: undefined };
      return program.entries.push({
        ...plain,
        ...bare,
        slot: step.slot,
        address: name,
        aliases: [],
        import: id,
      } as never);
    }
    case 'drift': {
      const object = [...cloud.objects.values()][step.index % cloud.objects.size];
      world.drifted = true;
      return object && (step.remove ? world.removeByHand(object) : (object.inputs.value = 'drifted'));
    }
    default: {
      const { target, exclude, replace, ...rest } = step.attempt;
      const list = (wanted: number | undefined) => (find(wanted) ? [find(wanted)!.address] : undefined);
      const { status, diagnostics } = await world.run({
        ...rest,
        mode: step.kind,
        targets: list(target),
        exclude: list(exclude),
        replace: step.kind === 'up' ? list(replace) : undefined,
      });
      const errors = diagnostics.filter(({ severity }) => severity === 'error');
      if (status === 'refused' && rest.crashAt === undefined)
        expect(errors.filter(({ code }) => !FAIR_REFUSALS.includes(code))).toEqual([]);
      return count(status);
    }
  }
}

/** Does what the messages ask of a user: lifts guards, keeps names apart, and says what became of lost creates. */
async function heedMessages(world: World) {
  const { program, cloud } = world;
  for (const entry of program.entries) {
    Object.assign(entry, { protect: undefined, retainOnDelete: undefined, import: undefined });
    if (
      entry.name?.startsWith('imported') ||
      program.entries.some((other) => other !== entry && nameOf(other) === nameOf(entry))
    )
      entry.name = 'own';
  }
  await world.edit(async (journal, { objects, intents }) => {
    for (const object of objects)
      journal.record({ kind: 'put', object: { ...object, protect: undefined, retainOnDelete: undefined } });
    for (const intent of intents) {
      if (intent.action !== 'create') {
        journal.record({ kind: 'intent', intent });
        continue;
      }
      journal.record({ kind: 'intent', intent: { ...intent, protect: undefined, retainOnDelete: undefined } });
      if (intent.providerType !== 'Blind') continue;
      const object = [...cloud.objects.values()].find(({ mark }) => mark === intent.key);
      if (object && !object.finished) object.finished = true;
      if (object) await adopt(journal, world.context(), intent.address, object.id);
      else forget(journal, intent.address);
    }
  });
}

async function converge(world: World, mode: 'up' | 'destroy') {
  for (let tries = 0; ; tries++) {
    const { status, diagnostics } = await world.run({ mode });
    if (status === 'done') return;
    const renames = diagnostics.filter(({ code, severity }) => code === 'likely-rename' && severity === 'error');
    expect(
      tries < SLOTS ? diagnostics.filter((one) => one.severity === 'error' && !renames.includes(one)) : diagnostics,
    ).toEqual([]);
    for (const { rename } of renames)
      world.program.entries.find(({ address }) => address === rename!.to)!.aliases = [rename!.from];
  }
}

async function expectCloudToMatch(world: World) {
  const { program, cloud } = world;
  const { objects, intents } = await world.state();
  const real = (entry: Entry) =>
    cloud.objects.get(reveal(objects.find(({ address }) => address === entry.address)!.id) as string)!;
  expect(intents).toEqual([]);
  expect([objects.length, [...cloud.objects.keys()].filter((id) => !world.unmanaged.has(id)).length]).toEqual([
    program.entries.length,
    program.entries.length,
  ]);
  for (const entry of program.entries) {
    const wanted = reveal(
      inputsOf(program, entry, (other, field) => (field === 'id' ? real(other).id : (real(other).inputs[field] ?? ''))),
    ) as object;
    const { name, value } = real(entry).inputs;
    expect(real(entry)).toMatchObject({ type: entry.type, region: program.regions[entry.provider], finished: true });
    expect(real(entry).inputs).toEqual({ name, ...wanted, ...(entry.ignoreValue && { value }) });
  }
}

const seen: Record<string, number> = {};
const count = (what: string) => (seen[what] = (seen[what] ?? 0) + 1);

async function liveThrough(world: World, commands: Command[]) {
  for (const [serial, step] of commands.entries()) await perform(world, step, serial);

  await heedMessages(world);
  await converge(world, 'up');
  await expectCloudToMatch(world);
  const before = world.files.text();
  const { plan } = await world.run({ mode: 'up' });
  expect([[...plan!.resources.values()].filter(isChanged), [...plan!.deletions], plan!.drift]).toEqual([[], [], []]);
  expect(world.files.text()).toBe(before);

  await converge(world, 'destroy');
  expect([...world.cloud.objects.keys()].filter((id) => !world.unmanaged.has(id))).toEqual([]);
  expect(await world.state()).toMatchObject({ objects: [], intents: [], providers: [], outputs: {} });
}

test('any history converges, loses nothing, and destroys cleanly', { timeout: 3_600_000 }, async () => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  onTestFinished(() => void vi.useRealTimers());
  const start = fc.array(spec, { minLength: 2, maxLength: SLOTS, size: 'max' });
  await fc.assert(
    fc.asyncProperty(start, fc.array(command, { maxLength: 24, size: 'max' }), async (specs, commands) => {
      const world = new World();
      world.program.entries = specs.map((one, index) => ({
        ...one,
        name: one.name && 'own',
        slot: index,
        address: `r${index}`,
        aliases: [],
      }));
      await liveThrough(world, commands).catch((thrown: Error) => {
        thrown.message += `\n${world.trace.join('\n')}`;
        throw thrown;
      });
    }),
    { seed: Number(process.env.MODEL_SEED ?? 1), numRuns: Number(process.env.MODEL_RUNS ?? 400) },
  );
  expect(Object.keys(seen).sort()).toEqual(['crashed', 'done', 'failed', 'interrupted', 'refused']);
});
