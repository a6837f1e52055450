/** A template keeps its own copy of a program, so nothing that later happens to its stack changes what is offered. */
import type { Selectable } from 'kysely';
import { declarationOf, type Declarations } from '../../core/declaration.js';
import { fieldOf } from '../../core/value.js';
import type { ProgramOutline } from '../../jobs/protocol.js';
import { can, isPerson, type Actor } from '../access/actor.js';
import { ownToken } from '../access/own-token.js';
import type { Db, Tables } from '../database/tables.js';
import { withImports, type Environment } from '../environments/environments.js';
import type { Storage } from '../server.js';
import { mapValues, type Values } from '../settings/values.js';
import type { Template, TemplateDefinition } from './schemas.js';

export type TemplateRow = Selectable<Tables['templates']>;
export type TemplateName = Pick<TemplateRow, 'project' | 'name'>;

export interface OfferedProgram {
  readonly program: Omit<Selectable<Tables['programs']>, 'stack' | 'settings_version'>;
  /** Its declarations and defaults. */
  readonly outline: ProgramOutline;
  /** The stack's own values when it was deployed. None is a secret. */
  readonly values: Values;
}

export const templateId = ({ project, name }: TemplateName): string => `${project}/${name}`;
export const sourcePurpose = (id: string): string => `template source ${id}`;

export function templateOf({ project, name, version, definition }: TemplateRow): Template {
  return { project, name, version, ...(JSON.parse(definition) as TemplateDefinition) };
}

export const sealProgram = ({ vault }: Storage, id: string, offered: OfferedProgram): string =>
  vault.seal(`template ${id}`, JSON.stringify(offered));
export const programOf = ({ vault }: Storage, { id, sealed }: TemplateRow): OfferedProgram =>
  JSON.parse(vault.open(`template ${id}`, sealed)) as OfferedProgram;

export function templateNamed(db: Db, name: TemplateName): Promise<TemplateRow | undefined> {
  return db.selectFrom('templates').selectAll().where('id', '=', templateId(name)).executeTakeFirst();
}

/** Gives a test of whether the actor may order a template. Only a person can own a stack. */
export async function audienceTest(db: Db, actor: Actor): Promise<(template: Template) => boolean> {
  if (!isPerson(actor)) return () => false;
  const { project: limit } = await ownToken(db, actor);
  const memberships = await db.selectFrom('members').select('team').where('person', '=', actor.name).execute();
  return ({ project, audience, people = [], teams = [] }) =>
    (limit ?? project) === project &&
    (audience === 'everyone' ||
      can(actor, audience === 'requesters' ? 'request' : 'administer', { project }) ||
      people.includes(actor.name) ||
      memberships.some(({ team }) => teams.includes(team)));
}

/** What each setting is unless the form sets it, weakest first: default, environments, and the template's own. */
export function startingValues(
  { outline, values }: OfferedProgram,
  { environments = [] }: TemplateDefinition,
  all: ReadonlyMap<string, Environment>,
): ProgramOutline['values'] {
  const attached = withImports(
    all,
    environments.filter((name) => all.has(name)),
  );
  const given = [...attached.map(({ definition }) => definition.config ?? {}), values].map((part) =>
    mapValues(part, ({ value, secret = false }) => ({ ...(!secret && { value }), secret, origin: 'template' })),
  );
  return Object.fromEntries([outline.values, ...given].flatMap((part) => Object.entries(part)));
}

/** The part of an outline that a form shows. */
export function formOf(
  config: Declarations,
  values: ProgramOutline['values'],
  fields: readonly string[],
): ProgramOutline {
  const shown = <T>(all: Readonly<Record<string, T>>): Record<string, T> =>
    Object.fromEntries(Object.entries(all).filter(([name]) => fields.includes(name)));
  const declared = mapValues(shown(config), (one, name) =>
    fieldOf(values, name)?.secret ? { ...declarationOf(one), secret: true } : one,
  );
  return { config: declared, values: shown(values) };
}
