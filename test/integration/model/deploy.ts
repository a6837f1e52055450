// Runs `up` until it exits 0, and reacts to each refusal as a sensible user would.
import type { Report } from '../../../src/index.js';
import { answerQuestion } from './answer-question.js';
import { hasNameOf } from './checks.js';
import { outputOf, type Fault } from './fault.js';
import { programFor, resourcesOf, type Settings } from './program.js';
import type { Kill, Run } from './rig.js';
import { count, type Tally } from './tally.js';
import type { World } from './world.js';

type Diagnostic = Report['diagnostics'][number];

const MOST_RUNS = 10;
/** Some providers' own refusals reach the user under a general code. */
const saysTaken = ({ code, message }: Diagnostic) =>
  code === 'already-exists' || /already ?exist|ConditionalCheckFailed/i.test(message);

function summaryOf({ status, killedIn, report: { changes = [], diagnostics = [] } }: Run) {
  const actions = changes.map(({ action, address }) => `${action} ${address}`);
  const codes = diagnostics.map(({ code, address = '' }) => `[${code} ${address}]`);
  return `${killedIn ? `killed in ${killedIn}` : `exit ${status}`}: ${actions.join(', ')} ${codes.join(' ')}`;
}

/** Gives the plans that were applied in part or in whole, and the faults that ended the attempt, if any did. */
export async function deploy(world: World, tally: Tally, options: { kill: Kill; replace: ReadonlySet<Settings> }) {
  const { rig, groups, note } = world;
  const plans: Partial<Report>[] = [];
  let kill: Kill | undefined = options.kill;
  let allowDataLoss = false;

  async function command(args: string[]): Promise<Fault | undefined> {
    const run = await rig.drystone(args);
    note(`${args.join(' ')}: exit ${run.status}`);
    return run.status === 0 ? undefined : { kind: 'stuck', message: `${args.join(' ')}: ${outputOf(run)}` };
  }

  /** Gives a fault if there is no sensible reaction. */
  async function react(diagnostic: Diagnostic): Promise<Fault | undefined> {
    const { code, message, hint = '', rename } = diagnostic;
    const resource = resourcesOf(groups).find(({ address }) => address === (rename?.to ?? diagnostic.address));
    const isPlanted = resource && world.foreign.some((found) => hasNameOf(resource, found));
    const account = `[${code}] ${diagnostic.address ?? ''} (${resource?.kind.type}): ${message} ${hint}`;

    if (code === 'likely-rename' && rename && resource) resource.settings.alias = rename.from;
    else if (code === 'data-loss') allowDataLoss = true;
    else if (code === 'not-settled') tally.notSettled++;
    else if (code === 'not-ours' && isPlanted) return command(['state', 'forget', resource.address, '--yes']);
    else if (code === 'not-ours' || code === 'all-vanished') return command(['refresh', '--yes']);
    else if (code === 'outcome-unknown' && resource) {
      count(tally.questions, `${options.kill.victim} ${resource.kind.type}`);
      return command(await answerQuestion(world, resource));
    } else if (saysTaken(diagnostic) && resource) {
      if (!isPlanted) return { kind: 'orphan', message: `Drystone is stopped by its own object: ${account}` };
      resource.settings.name = world.fresh('name');
      note(`name ${resource.address} ${resource.settings.name} instead`);
    } else return { kind: 'stuck', message: account };
    return undefined;
  }

  for (let runs = 1; ; runs++) {
    // Once a plan has been applied in part, the user runs a plain `up`.
    const replaced =
      plans.length > 0 ? [] : resourcesOf(groups).filter(({ settings }) => options.replace.has(settings));
    const flags = [
      ...replaced.map(({ address }) => `--replace=${address}`),
      ...(allowDataLoss ? ['--allow-data-loss'] : []),
    ];
    rig.write(programFor(groups));
    const run: Run = await rig.drystone(['up', '--yes', ...flags], kill);
    note(`${['up', ...flags].join(' ')}: ${summaryOf(run)}`);
    if (run.report.changes && run.report.status !== 'refused') plans.push(run.report);
    if (run.killedIn) {
      count(tally.kills, options.kill.victim);
      kill = undefined;
      continue;
    }
    if (run.status === 0) return { plans, faults: [] };

    const errors = (run.report.diagnostics ?? []).filter(({ severity }) => severity === 'error');
    if (errors.length === 0 || runs >= MOST_RUNS) {
      const fault: Fault = { kind: 'stuck', message: `up, run ${runs} times: ${outputOf(run)}` };
      return { plans, faults: [fault] };
    }
    const faults: Fault[] = [];
    for (const error of errors) {
      count(tally.errors, error.code);
      const fault = await react(error);
      if (fault) faults.push(fault);
    }
    if (faults.length > 0) return { plans, faults };
  }
}
