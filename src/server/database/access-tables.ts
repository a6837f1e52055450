import type { Generated } from 'kysely';
import type { Role } from '../access/roles.js';

export type TokenKind = 'session' | 'person' | 'team' | 'runner' | 'job';
export type LinkKind = 'setup' | 'join' | 'reset';

export interface AccessTables {
  /** A person is disabled and never deleted, so that a name in the audit log always means the same person. */
  people: {
    name: string;
    display_name: Generated<string>;
    disabled: Generated<number>;
    /** They have not used their invitation yet. */
    invited: Generated<number>;
    /** Its hash. */
    password: string | null;
    /** With `subject`, who they are at the OIDC provider. */
    issuer: string | null;
    subject: string | null;
    email: string | null;
    /** Their groups at the OIDC provider, as of their last sign-in. */
    sso_groups: Generated<string>;
    /** The time of that sign-in. */
    sso_checked: number | null;
    created: number;
  };
  teams: {
    name: string;
    description: string;
    /** Whoever is in one of these groups at the OIDC provider is a member. */
    sso_groups: Generated<string>;
    version: Generated<number>;
    mark: string | null;
    created: number;
  };
  members: { team: string; person: string; by_group: Generated<number> };
  /** One-time links, by the hash of their code. */
  links: { hash: string; kind: LinkKind; person: string | null; maker: string | null; expires: number };
  /** Each is a `drystone login` that waits. `person` has confirmed it. */
  logins: { hash: string; code: string; client: string; address: string; person: string | null; expires: number };
  /** The counts of the rate limits. */
  attempts: { name: string; count: number; expires: number };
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
    mark: string | null;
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
    /** The row's text in lower case, which is what a search reads. */
    words: Generated<string>;
  };
}

export const ACCESS_TABLES = `
create table people (
  name text primary key,
  display_name text not null default '',
  disabled integer not null default 0,
  invited integer not null default 0,
  password text,
  issuer text,
  subject text,
  email text,
  sso_groups text not null default '[]', sso_checked bigint,
  created bigint not null,
  unique (issuer, subject)
);
create table teams (
  name text primary key,
  description text not null,
  sso_groups text not null default '[]',
  version integer not null default 0,
  mark text,
  created bigint not null
);
create table members (
  team text not null references teams (name) on delete cascade,
  person text not null references people (name),
  by_group integer not null default 0,
  primary key (person, team)
);
create table links (
  hash text primary key,
  kind text not null,
  person text references people (name),
  maker text references people (name),
  expires bigint not null
);
create table logins (
  hash text primary key,
  code text not null unique,
  client text not null,
  address text not null,
  person text references people (name),
  expires bigint not null
);
create table attempts (name text primary key, count integer not null, expires bigint not null);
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
  mark text,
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
  details text not null,
  words text not null default ''
);
create index audit_by_actor on audit (actor, id);
create index audit_by_action on audit (action, id);
create index audit_by_project on audit (project, stack, id)`;
