import { createHash } from 'node:crypto';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createCodec } from '../../src/state/codec.js';
import { lockHolders } from '../../src/state/lock-holders.js';
import { readState } from '../../src/state/read-state.js';
import { startMoto } from '../support/moto.js';
import { cloudFaults, programFor, type Wanted } from './program.js';
import { buildRig, type Moment } from './rig.js';

const PHASES = {
  create: { version: 1, generation: 1 },
  update: { version: 2, generation: 1 },
  replace: { version: 2, generation: 2 },
  destroy: undefined,
} satisfies Record<string, Wanted | undefined>;
type Phase = keyof typeof PHASES;

/** The checks need no secret's value. */
const codec = createCodec({ encrypt: (text) => text, decrypt: () => '"secret"' });

/** A number from 0 up to 1 that follows from its arguments. */
const draw = (...parts: unknown[]) => createHash('sha256').update(parts.join()).digest().readUInt32BE() / 2 ** 32;

/** Takes fresh stacks through their whole life, killing one run in each phase, until there have been enough kills. */
export async function soakStore(store: 'local' | 's3', wantedKills: number, seed: number, log: (line: string) => void) {
  const moto = store === 's3' ? await startMoto() : undefined;
  if (moto) await fetch(`${moto.url}/state`, { method: 'PUT' });
  const kills = { create: 0, update: 0, replace: 0, destroy: 0 };
  const left = { lock: 0, openIntent: 0, untrackedObject: 0 };
  const faults: string[] = [];
  /** How many signs of life each phase gives. The first life only counts them. */
  const lengths = new Map<Phase, number>();
  const total = () => Object.values(kills).reduce((sum, count) => sum + count);

  async function livePhase(rig: Awaited<ReturnType<typeof buildRig>>, phase: Phase, moment: Moment | undefined) {
    const wanted = PHASES[phase];
    if (wanted) writeFileSync(join(rig.dir, 'drystone.yaml'), programFor(rig.endpoint, wanted));
    const args = wanted ? ['up', '--yes', '--allow-data-loss'] : ['destroy', '--yes'];
    let run = await rig.drystone(args, moment);
    if (run.killed) {
      const { state } = await readState(rig.store, codec);
      kills[phase]++;
      if ((await lockHolders(rig.store)).length > 0) left.lock++;
      if (state.intents.length > 0) left.openIntent++;
      if (cloudFaults(rig.cloud, wanted, state.objects).some((fault) => fault.startsWith('orphan')))
        left.untrackedObject++;
      run = await rig.drystone(args);
    } else if (!lengths.has(phase)) lengths.set(phase, run.signs);
    if (run.status !== 0) return [`the run ended with status ${run.status}:\n${run.output}`];

    const { state } = await readState(rig.store, codec);
    const noted = readFileSync(join(rig.dir, 'stacks/dev.yaml'), 'utf8').includes('deployed:');
    return [
      ...cloudFaults(rig.cloud, wanted, state.objects),
      ...state.intents.map(({ action, key }) => `open intent: ${action} ${key}`),
      ...(await lockHolders(rig.store)).map(({ token }) => `stale lock: ${token}`),
      ...(noted === (wanted !== undefined) ? [] : ['the note in the stack file is wrong']),
    ];
  }

  /** Says whether the stack came through. If not, its folder is kept. */
  async function live(life: number) {
    const rig = await buildRig(moto?.url);
    try {
      for (const phase of Object.keys(PHASES) as Phase[]) {
        const sign = Math.floor(draw(seed, store, life, phase) * (lengths.get(phase) ?? 0));
        const delay = Math.max(0, Math.floor(draw(seed, store, life, phase, 'delay') * 20) - 9);
        const moment = life > 0 && total() < wantedKills ? { sign, delay } : undefined;
        const found = await livePhase(rig, phase, moment).catch((thrown: unknown) => [String(thrown)]);
        if (found.length === 0) continue;
        faults.push(
          `seed ${seed}, ${store}, life ${life}, ${phase}, ${JSON.stringify(moment)}, in ${rig.dir}: ${found.join('; ')}`,
        );
        log(faults.at(-1)!);
        return false;
      }
      rmSync(rig.dir, { recursive: true, force: true });
      return true;
    } finally {
      await rig.close();
    }
  }

  try {
    for (let life = 0; total() < wantedKills; life++) {
      const before = total();
      if (!(await live(life)) && total() === before) break;
      log(`${store}: ${total()} of ${wantedKills} kills, ${faults.length} faults`);
    }
  } finally {
    await moto?.stop();
  }
  return { store, kills, left, faults };
}
