export interface CatalogueTables {
  templates: {
    /** `PROJECT/NAME`. */
    id: string;
    project: string;
    name: string;
    version: number;
    definition: string;
    /** An `OfferedProgram`. */
    sealed: string;
  };
  template_sources: { template: string; sealed: string };
  /** The stacks that were made from a template. They outlast it. */
  orders: {
    stack: string;
    template: string;
    person: string;
    /** The names of the settings that its requesters may change. */
    fields: string;
    ends: number | null;
    /** The person who approved its end date. */
    approver: string | null;
    /** The number of the last destroy that was meant to end it. */
    end_run: number | null;
    ended: number | null;
  };
}

export const CATALOGUE_TABLES = `
create table templates (
  id text primary key,
  project text not null references projects (name) on delete cascade,
  name text not null,
  version integer not null,
  definition text not null,
  sealed text not null
);
create table template_sources (
  template text primary key references templates (id) on delete cascade,
  sealed text not null
);
create table orders (
  stack text primary key references stacks (id) on delete cascade,
  template text not null,
  person text not null references people (name),
  fields text not null,
  ends bigint,
  approver text,
  end_run integer,
  ended bigint
);
create index orders_by_person on orders (person, template)`;
