import { conflict } from '../http/refusal.js';
import type { JobOwner } from '../queue/jobs.js';
import { endPhase } from './end-phase.js';
import { runById } from './runs.js';
import { startPhase } from './start-phase.js';

/** The owner of the jobs that plan and apply a run. */
export const RUN_JOBS: JobOwner = {
  start: startPhase,
  async fetched(tx, job, source, commit) {
    const { id, git_commit: wanted } = await runById(tx, job.run);
    if (wanted !== null && wanted !== commit) throw conflict(`this job is for the commit ${wanted}, not ${commit}`);
    await tx.updateTable('runs').set({ source, git_commit: commit }).where('id', '=', id).execute();
  },
  ended: endPhase,
};
