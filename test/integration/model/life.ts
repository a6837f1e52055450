// Takes one stack from its first deployment, through rounds of operations with a kill in each, to its destruction.
import type { Pair } from './catalogue.js';
import { compare, dataFaults, foreignFaults, type Holder } from './checks.js';
import { deploy } from './deploy.js';
import { outputOf, type Fault } from './fault.js';
import { OPERATIONS, type OperationName, type Round } from './operations.js';
import { resourcesOf } from './program.js';
import { seededRandom } from './random.js';
import type { Kill, Rig } from './rig.js';
import { count, type Tally } from './tally.js';
import { addItem, newWorld, withoutForeign, type World } from './world.js';

export interface Life {
  /** Every choice follows from it. The order of calls that run at once does not. */
  seed: string;
  pairs: readonly Pair[];
  /** The first round creates everything. */
  rounds: number;
  operationsPerRound: number;
}

const MOMENTS = (['drystone', 'machine'] as const).flatMap((victim) =>
  (['before', 'after'] as const).map((when) => ({ victim, when })),
);

/** Puts data into every object that can hold some. */
async function fillAll({ rig, groups, real }: World) {
  const holders = resourcesOf(groups).flatMap(({ address, kind, settings }) =>
    rig.oracle.can('fill', kind.type) && real.has(settings) ? [{ address, settings, found: real.get(settings)! }] : [],
  );
  for (const { found } of holders) if (!found.data) await rig.oracle.fill(found);
  return holders;
}

async function quietFaults({ rig }: World): Promise<Fault[]> {
  const [preview, drift] = await Promise.all([
    rig.drystone(['preview', '--expect-no-changes']),
    rig.drystone(['drift']),
  ]);
  return [
    ...(preview.status === 0 ? [] : [{ kind: 'preview-not-empty' as const, message: outputOf(preview) }]),
    ...(drift.status === 0 ? [] : [{ kind: 'drift' as const, message: outputOf(drift) }]),
  ];
}

async function deployAndCheck(world: World, tally: Tally, round: Round, kill: Kill, holders: readonly Holder[]) {
  const { rig, groups, pairs } = world;
  const { plans, faults: stopped } = await deploy(world, tally, { kill, replace: round.replace });
  const listing = await rig.oracle.list(pairs);
  const harm = [...foreignFaults(world.foreign, listing), ...dataFaults(holders, listing, plans)];
  if (stopped.length > 0) return [...stopped, ...harm];

  const { real, faults } = compare(resourcesOf(groups), withoutForeign(world, listing));
  world.real = real;
  if (faults.length === 0) for (const { type } of real.values()) tally.types.add(type);
  return [...harm, ...faults];
}

/** The user drops the aliases that have done their work, and strangers take their children out of our parents. */
async function tidy(world: World) {
  for (const { settings } of resourcesOf(world.groups)) settings.alias = undefined;
  for (const found of world.foreign) if (found.parent) await world.rig.oracle.delete(found);
  world.foreign = world.foreign.filter(({ parent }) => !parent);
}

async function destroy(world: World): Promise<Fault[]> {
  const run = await world.rig.drystone(['destroy', '--yes']);
  world.note(`destroy: exit ${run.status}`);
  if (run.status !== 0) return [{ kind: 'stuck', message: `destroy: ${outputOf(run)}` }];
  const listing = await world.rig.oracle.list(world.pairs);
  return [...foreignFaults(world.foreign, listing), ...compare([], withoutForeign(world, listing)).faults];
}

/** Stops once moto differs from the program, since the model then no longer knows what should exist. */
async function liveRounds(world: World, tally: Tally, life: Life, report: (faults: Fault[]) => void) {
  const { rounds, operationsPerRound } = life;
  const { random, groups, note } = world;
  const nextOperation = random.deck(Object.keys(OPERATIONS) as OperationName[]);
  const nextMoment = random.deck(MOMENTS);

  for (let number = 1; number <= rounds; number++) {
    note(`round ${number}`);
    const round: Round = { touched: new Set(), closed: new Set(), replace: new Set(), calls: 0 };
    const filled = await fillAll(world);
    if (number === 1) {
      for (const group of groups) for (let items = group.looped ? 2 : 1; items > 0; items--) addItem(world, group);
      for (const { blocks, pair } of groups)
        note(`${blocks.parent} is ${pair.parent.type}, and ${blocks.child} is ${pair.child.type}`);
      round.calls = resourcesOf(groups).length;
    }
    for (let left = number === 1 ? 0 : operationsPerRound; left > 0; left--) {
      const name = nextOperation();
      const done = await OPERATIONS[name](world, round);
      if (done === undefined) continue;
      count(tally.operations, name);
      note(`${name}: ${done}`);
    }

    const kill = { ...nextMoment(), nth: 1 + random.below(Math.max(1, round.calls)) };
    note(`kill the ${kill.victim} ${kill.when} moto acts on changing call ${kill.nth}`);
    const holders = filled.filter(({ settings }) => world.real.has(settings));
    const faults = await deployAndCheck(world, tally, round, kill, holders);
    report(faults);
    if (faults.length > 0) return;
    report(await quietFaults(world));
    await tidy(world);
  }
  report(await destroy(world));
}

/** Adds what happened to the tally. */
export async function live(rig: Rig, life: Life, tally: Tally) {
  const steps: string[] = [];
  const world = newWorld(rig, seededRandom(life.seed), life.pairs, (step) => steps.push(step));
  function report(faults: Fault[]) {
    if (faults.length === 0) return;
    for (const { kind } of faults) count(tally.faults, kind);
    const found = faults.map(({ kind, message }) => `FAULT ${kind}: ${message}`);
    tally.accounts.push([life.seed, ...steps.map((step) => `  ${step}`), ...found].join('\n'));
  }

  await rig.reset();
  await liveRounds(world, tally, life, report).catch((thrown: unknown) =>
    report([{ kind: 'model-error', message: String((thrown as Error).stack) }]),
  );
}
