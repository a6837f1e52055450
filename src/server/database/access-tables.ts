import type { Generated } from 'kysely';
import type { Role } from '../access/roles.js';

export type TokenKind = 'session' | 'person' | 'team' | 'runner' | 'job';

export interface AccessTables {
  /** A person is disabled and never deleted, so that a name in the audit log always means the same person. */
  people: { name: string; display_name: Generated<string>; disabled: Generated<number>; created: number };
  teams: { name: string; description: string; created: number };
  members: { team: string; person: string };
  /** For a person or a team. With no project it covers the server, and with no stack the whole project. */
  grants: {
    id: string;
    role: Role;
    person: string | null;
    team: string | null;
    project: string | null;
    stack: string | null;
  };
  tokens: {
    id: string;
    hash: string;
    kind: TokenKind;
    name: string;
    /** Whom it stands for. For a team's or a runner's token, who made it. */
    person: string | null;
    team: string | null;
    /** It is of no use outside this project. */
    project: string | null;
    /** For a job's token: its `JobAccess`. */
    job: string | null;
    created: number;
    expires: number;
  };
  audit: {
    id: Generated<number>;
    time: number;
    actor: string;
    action: string;
    project: string | null;
    stack: string | null;
    target: string | null;
    address: string | null;
    details: string;
  };
}

export const ACCESS_TABLES = `
create table people (
  name text primary key,
  display_name text not null default '',
  disabled integer not null default 0,
  created bigint not null
);
create table teams (name text primary key, description text not null, created bigint not null);
create table members (
  team text not null references teams (name) on delete cascade,
  person text not null references people (name),
  primary key (person, team)
);
create table grants (
  id text primary key,
  role text not null,
  person text references people (name),
  team text references teams (name) on delete cascade,
  project text references projects (name) on delete cascade,
  stack text references stacks (id) on delete cascade
);
create index grants_by_person on grants (person);
create index grants_by_team on grants (team);
create table tokens (
  id text primary key,
  hash text not null unique,
  kind text not null,
  name text not null,
  person text references people (name),
  team text references teams (name) on delete cascade,
  project text references projects (name) on delete cascade,
  job text,
  created bigint not null,
  expires bigint not null
);
create table audit (
  id SERIAL,
  time bigint not null,
  actor text not null,
  action text not null,
  project text,
  stack text,
  target text,
  address text,
  details text not null
);
create index audit_by_actor on audit (actor, id);
create index audit_by_action on audit (action, id);
create index audit_by_project on audit (project, stack, id)`;
