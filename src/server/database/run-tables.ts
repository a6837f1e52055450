import type { Generated } from 'kysely';
import type { Job, Work } from '../../jobs/protocol.js';

export const ACTIVE_STATUSES = ['queued', 'planning', 'waiting', 'approved', 'applying'] as const;
export const ENDED_STATUSES = ['done', 'failed', 'interrupted', 'cancelled', 'declined', 'outdated'] as const;
export type RunStatus = (typeof ACTIVE_STATUSES)[number] | (typeof ENDED_STATUSES)[number];

/** Where a job may run: anywhere, anywhere but on the built-in runner without isolation, or only in isolation. */
export type Confinement = 'none' | 'off-server' | 'isolated';

export interface RunTables {
  deployments: { stack: string; version: number; sealed: string; mark: string | null };
  /** A zip, named by its SHA-256. */
  sources: { stack: string; digest: string; size: number; created: number; sealed: string };
  /** The program of the last `up` that was applied, and the version of the settings that it had. */
  programs: {
    stack: string;
    source: string;
    folder: string;
    git_commit: string | null;
    confinement: Confinement;
    settings_version: number;
  };
  outlines: { stack: string; outline: string };
  runs: {
    id: Generated<number>;
    stack: string;
    number: number;
    operation: Work['operation'];
    status: RunStatus;
    /** Why it was declined, cancelled or outdated. */
    reason: string | null;
    requester: string;
    /** The people who do not count as a second person for it. */
    authors: string;
    /** The requester may deploy where no approval is required. */
    may_deploy: number;
    message: string;
    origin: 'git' | 'upload' | 'current';
    /** Null until a runner has fetched it from git. */
    source: string | null;
    folder: string;
    /** The deployed source when the plan began. */
    base_source: string | null;
    branch: string | null;
    git_commit: string | null;
    trusted: number;
    confinement: Confinement;
    /** The stack's revision when the plan began. */
    revision: number | null;
    /** Names the plan and all that it was made from. */
    digest: string | null;
    summary: string | null;
    /** The addresses whose data the plan takes. */
    data_loss: Generated<string>;
    /** The plan acts on the real world. */
    is_real: Generated<number>;
    approver: string | null;
    overridden: Generated<number>;
    event_bytes: Generated<number>;
    created: number;
    ended: number | null;
    /** Its `RunInput`. */
    sealed: string;
  };
  run_results: { run: number; phase: 'plan' | 'apply'; sealed: string };
  /** `key` is the same when a job sends an event again. */
  run_events: { run: number; number: number; key: string; body: string };
  run_comments: { id: Generated<number>; run: number; author: string; text: string; created: number };
  /** Only those that wait or run. */
  jobs: {
    id: string;
    stack: string;
    /** Null for a job that belongs to no run. It neither waits for the stack's other jobs nor holds them up. */
    run: number | null;
    phase: Job['phase'];
    /** It does not start before an earlier run that also has this. */
    in_order: number;
    confinement: Confinement;
    created: number;
    cancelled: Generated<number>;
    /** A heartbeat has been answered with the cancel, so later ones can wait again. */
    knows_cancel: Generated<number>;
    /** The rest is set by the claim. */
    runner: string | null;
    runner_token: string | null;
    token: string | null;
    lease: number | null;
    /** The source that its runner may download. */
    source: string | null;
  };
  runners: {
    token: string;
    name: string;
    token_name: string;
    version: string;
    isolated: number;
    built_in: number;
    seen: number;
  };
}

const STACK = 'stack text not null references stacks (id) on delete cascade';
const RUN = 'references runs (id) on delete cascade';

export const RUN_TABLES = `
create table deployments (${STACK} primary key, version integer not null, sealed text not null, mark text);
create table sources (
  ${STACK},
  digest text not null,
  size integer not null,
  created bigint not null,
  sealed text not null,
  primary key (stack, digest)
);
create table programs (
  ${STACK} primary key,
  source text not null,
  folder text not null,
  git_commit text,
  confinement text not null,
  settings_version integer not null
);
create table outlines (${STACK} primary key, outline text not null);
create table runs (
  id SERIAL,
  ${STACK},
  number integer not null,
  operation text not null,
  status text not null,
  reason text,
  requester text not null,
  authors text not null,
  may_deploy integer not null,
  message text not null,
  origin text not null,
  source text,
  folder text not null,
  base_source text,
  branch text,
  git_commit text,
  trusted integer not null,
  confinement text not null,
  revision bigint,
  digest text,
  summary text,
  data_loss text not null default '[]',
  is_real integer not null default 1,
  approver text,
  overridden integer not null default 0,
  event_bytes bigint not null default 0,
  created bigint not null,
  ended bigint,
  sealed text not null,
  unique (stack, number)
);
create index runs_by_status on runs (status, stack);
create table run_results (run bigint not null ${RUN}, phase text not null, sealed text not null, primary key (run, phase));
create table run_events (
  run bigint not null ${RUN},
  number integer not null,
  key text not null,
  body text not null,
  primary key (run, number),
  unique (run, key)
);
create table run_comments (
  id SERIAL,
  run bigint not null ${RUN},
  author text not null,
  text text not null,
  created bigint not null
);
create index run_comments_by_run on run_comments (run, id);
create table jobs (
  id text primary key,
  ${STACK},
  run bigint unique ${RUN},
  phase text not null,
  in_order integer not null,
  confinement text not null,
  created bigint not null,
  cancelled integer not null default 0,
  knows_cancel integer not null default 0,
  runner text,
  runner_token text,
  token text,
  lease bigint,
  source text
);
create index jobs_by_stack on jobs (stack);
create unique index one_run_at_a_time on jobs (stack) where run is not null and lease is not null;
create table runners (
  token text not null,
  name text not null,
  token_name text not null,
  version text not null,
  isolated integer not null,
  built_in integer not null,
  seen bigint not null,
  primary key (token, name)
)`;
