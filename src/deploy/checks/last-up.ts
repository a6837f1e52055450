/** Warns of what the last `up` had and this run lacks, since its plan may then undo that deployment. */
import { warning, type Diagnostic } from '../../core/diagnostic.js';
import { listWords } from '../../core/spelling.js';
import { lacksCommit } from '../../project/git-status.js';
import type { StackHandle } from '../../project/workspace.js';
import { readHistory, type HistoryEntry } from '../history.js';
import type { StackBackend } from '../storage/stack-backend.js';

/** How many refreshes and edits of the state are looked past for the last `up`. */
const RECENT_RUNS = 5;

function checkOverrides(last: HistoryEntry, { overrides = {} }: StackHandle): Diagnostic[] {
  const dropped = last.overrides?.filter((name) => !Object.hasOwn(overrides, name)) ?? [];
  if (dropped.length === 0) return [];
  const message = `the last up had --config for ${listWords(dropped, 'and')}, and this run does not`;
  const hint = 'Give it again, or keep the value with: drystone config set NAME VALUE';
  return [warning('override-dropped', message, { hint })];
}

async function checkCommit({ commit, started }: HistoryEntry, handle: StackHandle): Promise<Diagnostic[]> {
  if (!commit || !(await lacksCommit(handle, commit, started))) return [];
  const message = `the last up deployed the commit ${commit.slice(0, 10)}, which this checkout lacks, so this plan may undo its changes`;
  const hint = 'Unless you mean to go back, run git pull and plan again. To see who deployed it, run: drystone history';
  return [warning('commit-missing', message, { hint })];
}

export async function checkLastUp({ store, settings }: StackBackend, handle: StackHandle): Promise<Diagnostic[]> {
  const last = (await readHistory(store, RECENT_RUNS).catch(() => [])).find(({ operation }) => operation === 'up');
  if (!last) return [];
  return [...checkOverrides(last, handle), ...(settings.sandbox ? [] : await checkCommit(last, handle))];
}
