import type { Generated } from 'kysely';

export interface AutomationTables {
  webhooks: {
    id: string;
    /** Empty for the server, else `PROJECT` or `PROJECT/STACK`. */
    scope: string;
    project: string | null;
    stack: string | null;
    name: string;
    version: number;
    definition: string;
    /** Its address and its signing secret. */
    sealed: string;
    mark: string | null;
  };
  /** `webhook` is no foreign key, so that deleting a webhook cannot fail a change that is being audited. */
  deliveries: {
    id: Generated<number>;
    webhook: string;
    /** A `WebhookEvent`. */
    event: string;
    status: 'pending' | 'delivered' | 'failed';
    attempts: Generated<string>;
    next_at: number | null;
    created: number;
  };
  schedules: {
    stack: string;
    name: string;
    version: number;
    definition: string;
    /** The `Principal` who last set it, and the one who approved that version. */
    maker: string;
    approver: string | null;
    overridden: number;
    next_at: number | null;
    last_at: number | null;
    /** The number of the last run that it started. */
    last_run: number | null;
    /** Why it started no run the last time. */
    problem: string | null;
    mark: string | null;
  };
  push_secrets: { stack: string; sealed: string };
  /** The pushes that have started a run, so that none starts a second. */
  pushes: { stack: string; digest: string; run: number };
  /** The keys that sign the jobs' OIDC tokens. */
  signing_keys: { id: string; public_key: string; sealed: string; retired: number | null };
}

const STACK = 'stack text not null references stacks (id) on delete cascade';

export const AUTOMATION_TABLES = `
create table webhooks (
  id text primary key,
  scope text not null,
  project text references projects (name) on delete cascade,
  stack text references stacks (id) on delete cascade,
  name text not null,
  version integer not null,
  definition text not null,
  sealed text not null,
  mark text,
  unique (scope, name)
);
create table deliveries (
  id SERIAL,
  webhook text not null,
  event text not null,
  status text not null,
  attempts text not null default '[]',
  next_at bigint,
  created bigint not null
);
create index deliveries_by_webhook on deliveries (webhook, id);
create index deliveries_by_time on deliveries (next_at);
create table schedules (
  ${STACK},
  name text not null,
  version integer not null,
  definition text not null,
  maker text not null,
  approver text,
  overridden integer not null,
  next_at bigint,
  last_at bigint,
  last_run integer,
  problem text,
  mark text,
  primary key (stack, name)
);
create index schedules_by_time on schedules (next_at);
create table push_secrets (${STACK} primary key, sealed text not null);
create table pushes (${STACK}, digest text not null, run integer not null, primary key (stack, digest));
create table signing_keys (id text primary key, public_key text not null, sealed text not null, retired bigint)`;
