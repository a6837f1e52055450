import type { Generated } from 'kysely';

export interface StackTables {
  projects: { name: string; description: string; created: number };
  stacks: {
    /** `PROJECT/STACK`. */
    id: string;
    project: string;
    name: string;
    description: string;
    sandbox: number;
    requires_approval: number;
    /** An administrator chose `requires_approval`, so the server's first deployment leaves it as it is. */
    approval_chosen: Generated<number>;
    /** Goes up when its description, its environments or its need for approval are saved. */
    version: Generated<number>;
    /** The number of its newest run. */
    last_run: Generated<number>;
    /** The newest version of any of its schedules. */
    last_schedule: Generated<number>;
    /** How many resources the last drift check found changed, unless a deployment came after it. */
    drift: number | null;
    drift_checked: number | null;
    /** Goes up with every change that could alter a plan. */
    revision: Generated<number>;
    /** The names of the environments that the server attaches, weakest first. */
    environments: Generated<string>;
    /** The ownership mark that the provider `drystone` gave it. Other tables have one too. */
    mark: string | null;
    created: number;
  };
  tags: { stack: string; name: string; value: string; mark: string | null };
  files: { stack: string; path: string; content: string; modified: number };
  settings: { stack: string; version: number; sealed: string; author: string; message: string; created: number };
  environments: { name: string; version: number; sealed: string; author: string; mark: string | null; created: number };
  policies: { name: string; version: number; definition: string };
}

export const STACK_TABLES = `
create table projects (name text primary key, description text not null, created bigint not null);
create table stacks (
  id text primary key,
  project text not null references projects (name),
  name text not null,
  description text not null,
  sandbox integer not null,
  requires_approval integer not null,
  approval_chosen integer not null default 0,
  version integer not null default 1,
  last_run integer not null default 0,
  last_schedule integer not null default 0,
  drift integer,
  drift_checked bigint,
  revision bigint not null default 0,
  environments text not null default '[]',
  mark text,
  created bigint not null
);
create index stacks_by_project on stacks (project, name);
create table tags (
  stack text not null references stacks (id) on delete cascade,
  name text not null,
  value text not null,
  mark text,
  primary key (stack, name)
);
create table files (
  stack text not null references stacks (id) on delete cascade,
  path text not null,
  modified bigint not null,
  content text not null,
  primary key (stack, path)
);
create table settings (
  stack text not null references stacks (id) on delete cascade,
  version integer not null,
  sealed text not null,
  author text not null,
  message text not null,
  created bigint not null,
  primary key (stack, version)
);
create table environments (
  name text not null,
  version integer not null,
  sealed text not null,
  author text not null,
  mark text,
  created bigint not null,
  primary key (name, version)
);
create table policies (name text primary key, version integer not null, definition text not null)`;
