// Lives one stack after another until there have been enough kills. A fault ends its own life only.
import { PAIRS } from './catalogue.js';
import { live, type Life } from './life.js';
import { seededRandom } from './random.js';
import { buildRig, type Tables } from './rig.js';
import { newTally, total } from './tally.js';

const PAIRS_PER_LIFE = 5;
/** After this many lives in a row without a kill, something is too broken for the run to end otherwise. */
const MOST_IDLE_LIVES = 3;

export interface LongRun {
  seed: number;
  tables: Tables;
  kills: number;
  /** Lives only the life with this number, to see a fault again. */
  only?: number | undefined;
  log: (line: string) => void;
}

/** Lives take their pairs in turn from one shuffled catalogue, so that a few of them cover all of it. */
function lifeOf({ seed, tables }: LongRun, number: number): Life {
  const order = seededRandom(`${seed} ${tables}`).shuffle(PAIRS);
  const first = (number - 1) * PAIRS_PER_LIFE;
  return {
    seed: `--seed ${seed} --tables ${tables} --life ${number}`,
    pairs: Array.from({ length: PAIRS_PER_LIFE }, (_, index) => order[(first + index) % order.length]!),
    rounds: 6,
    operationsPerRound: 6,
  };
}

export async function longRun(run: LongRun) {
  const { tables, only, log } = run;
  const tally = newTally();
  const rig = await buildRig(tables);
  try {
    for (let number = only ?? 1, idle = 0; total(tally.kills) < run.kills && idle < MOST_IDLE_LIVES; number++) {
      const before = total(tally.kills);
      await live(rig, lifeOf(run, number), tally);
      idle = total(tally.kills) === before ? idle + 1 : 0;
      for (const account of tally.accounts.splice(0)) log(account);
      log(
        `tables ${tables}, life ${number}: ${total(tally.kills)} of ${run.kills} kills, ${total(tally.faults)} faults`,
      );
      if (only) break;
    }
  } finally {
    await rig.close();
  }

  const { duplicate = 0, orphan = 0, ...otherFaults } = tally.faults;
  return {
    tables,
    kills: tally.kills,
    duplicates: duplicate,
    orphans: orphan,
    questions: total(tally.questions),
    otherFaults,
    notSettled: tally.notSettled,
    types: tally.types.size,
    questionsByKillAndType: tally.questions,
    errorsByCode: tally.errors,
    operations: tally.operations,
    passed: total(tally.faults) === 0 && (only !== undefined || total(tally.kills) >= run.kills),
  };
}
