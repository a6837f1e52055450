/** Asking for a run again. The server does it, because only it has the secrets among the run's settings. */
import Type from 'typebox';
import { listWords } from '../../core/spelling.js';
import { fieldOf } from '../../core/value.js';
import type { Tx } from '../database/tables.js';
import { conflict, invalid, Refusal } from '../http/refusal.js';
import { route, type Route } from '../http/route.js';
import { Fields } from '../http/schemas.js';
import { changeQueue } from '../queue/jobs.js';
import type { Storage } from '../server.js';
import { openSettings, readSettings, type SettingsEdit } from '../settings/settings.js';
import { changedNames } from '../settings/values.js';
import { describeRun, followsBranch, mayRepeat } from './describe-runs.js';
import { requestRun } from './request-run.js';
import { findRun, hasEnded, inputOf, type RunInput, type RunRow } from './runs.js';
import { IN_RUN, Run, RUN_URL, type RunRequest } from './schemas.js';

/** What the run would have changed in the settings, as an edit of those that the stack has now. */
async function sameEdit(
  storage: Storage,
  tx: Tx,
  { stack, number }: RunRow,
  { sealed, version }: NonNullable<RunInput['settings']>,
): Promise<SettingsEdit | undefined> {
  const versions = tx.selectFrom('settings').select('sealed').where('stack', '=', stack);
  const row = await versions.where('version', '=', version).executeTakeFirst();
  const [then, wanted] = [row ? openSettings(storage, stack, row.sealed) : {}, openSettings(storage, stack, sealed)];
  const { values: now } = await readSettings(storage, tx, stack);
  const [unsaved, changedSince] = [changedNames(now, wanted), changedNames(then, now)];
  const names = changedNames(then, wanted).filter((name) => unsaved.includes(name));
  const contested = names.filter((name) => changedSince.includes(name));
  if (contested.length > 0) {
    const hint = 'Look at the settings as they are now, and make your change there.';
    throw new Refusal(409, 'edited-meanwhile', `someone has changed ${listWords(contested)} since run ${number}`, hint);
  }
  if (names.length === 0) return undefined;
  return {
    set: Object.fromEntries(Object.entries(wanted).filter(([name]) => names.includes(name))),
    remove: names.filter((name) => !fieldOf(wanted, name)),
  };
}

/** A run of the stack's own branch takes that branch's newest commit. */
function sameSource(run: RunRow, input: RunInput): RunRequest['source'] {
  if (run.origin === 'current') return undefined;
  if (run.origin === 'upload') return { upload: run.source ?? '', folder: run.folder };
  if (followsBranch(run, input)) return {};
  return { ...(run.branch !== null && { branch: run.branch }), ...(run.git_commit && { commit: run.git_commit }) };
}

export const REPEAT_ROUTES: readonly Route[] = [
  route({
    method: 'POST',
    url: `${RUN_URL}/repeat`,
    summary: 'Ask again for what a run that has ended asked for. No consent carries over, and the new plan waits',
    access: 'request',
    params: IN_RUN,
    body: Fields({ deploy: Type.Optional(Type.Boolean({ description: 'Turns a preview into an up' })) }),
    response: Run,
    handle: ({ server, actor, params, body }) =>
      changeQueue(server, params, async (tx, stack) => {
        const old = await findRun(tx, params);
        if (!hasEnded(old.status)) throw conflict(`run ${old.number} has not ended`, 'Wait for it, or cancel it.');
        const input = inputOf(server, old);
        if (!mayRepeat(actor, stack, old, input)) {
          const message = `only ${old.requester} may ask for run ${old.number} again`;
          throw new Refusal(
            403,
            'forbidden',
            message,
            'It carries a change of theirs. Ask them, or start a run of your own.',
          );
        }
        let { work } = input;
        if (body.deploy) {
          if (work.operation !== 'preview') throw invalid(`run ${old.number} is not a preview`);
          work = { ...work, operation: 'up' };
        }
        const settings = input.settings && (await sameEdit(server, tx, old, input.settings));
        const request = { work, settings, source: sameSource(old, input), message: old.message, hold: true };
        return describeRun(server, tx, actor, stack, await requestRun(server, tx, actor, stack, request));
      }),
  }),
];
