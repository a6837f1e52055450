export interface LiveTables {
  /** One for each person who has a stack's settings form open. */
  live_plans: {
    /** Random, and the source of its seeds. */
    id: string;
    stack: string;
    editor: string;
    /** Names the newest draft. */
    draft: string;
    /** That draft's `SettingsEdit`. */
    sealed: string;
    edited: number;
    /** When the editor last asked for the plan. */
    seen: number;
    /** Null if it has stopped. The next draft starts another. */
    job: string | null;
    started: number;
    /** Names the program that the job was started for. */
    program: string;
    /** The names of the secrets that the audit log has for this job. */
    revealed: string | null;
    /** The tag of the draft in `live_results`. */
    planned: string | null;
    /** The diagnostics of a job that ended by itself. */
    failure: string | null;
  };
  /** The newest result. It is large, so it is apart from the row that is polled. */
  live_results: { live: string; sealed: string };
}

export const LIVE_TABLES = `
create table live_plans (
  id text primary key,
  stack text not null references stacks (id) on delete cascade,
  editor text not null,
  draft text not null,
  sealed text not null,
  edited bigint not null,
  seen bigint not null,
  job text unique,
  started bigint not null,
  program text not null,
  revealed text,
  planned text,
  failure text,
  unique (stack, editor)
);
create table live_results (live text primary key references live_plans (id) on delete cascade, sealed text not null)`;
