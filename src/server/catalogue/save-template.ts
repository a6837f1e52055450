import { declarationOf, holdsSecret, isRequired } from '../../core/declaration.js';
import { listWords } from '../../core/spelling.js';
import { fieldOf } from '../../core/value.js';
import type { ProgramOutline } from '../../jobs/protocol.js';
import type { Actor } from '../access/actor.js';
import { lockProject } from '../access/grants.js';
import { audit } from '../audit/record.js';
import type { Tx } from '../database/tables.js';
import { readEnvironments, resolveEnvironments } from '../environments/environments.js';
import { conflict, found, invalid, requireVersion, type Refusal } from '../http/refusal.js';
import { findPerson } from '../people/people.js';
import { currentProgram, readSource } from '../programs/sources.js';
import { readResult } from '../runs/runs.js';
import type { Storage } from '../server.js';
import { openSettings } from '../settings/settings.js';
import { mapValues, type Values } from '../settings/values.js';
import { refuseRealInDemo } from '../stacks/create-stack.js';
import { findStack, type StackName } from '../stacks/stacks.js';
import type { Template, TemplateDefinition } from './schemas.js';
import {
  programOf,
  sealProgram,
  sourcePurpose,
  startingValues,
  templateId,
  templateNamed,
  templateOf,
  type OfferedProgram,
  type TemplateName,
} from './templates.js';

function only<T>(all: Readonly<Record<string, T>>, test: (one: T, name: string) => boolean): Record<string, T> {
  return Object.fromEntries(Object.entries(all).filter(([name, one]) => test(one, name)));
}

const notDeployed = (id: string): Refusal =>
  conflict(`the server has not finished a deployment of the program of ${id}`, 'Deploy that stack first.');

/** The stack's own outline may be that of a newer commit, which has not been deployed. */
async function outlineOf(
  storage: Storage,
  tx: Tx,
  id: string,
  source: string,
  folder: string,
): Promise<ProgramOutline> {
  const run = await tx
    .selectFrom('runs')
    .select('id')
    .where((where) => where.and({ stack: id, source, folder, operation: 'up', status: 'done' }))
    .orderBy('number', 'desc')
    .limit(1)
    .executeTakeFirst();
  const outline = run && (await readResult(storage, tx, run.id, 'plan'))?.outline;
  if (outline) return outline;
  throw notDeployed(id);
}

/** The program that a stack has deployed, and its values. Secrets, and what its environments give, stay behind. */
async function takeProgram(storage: Storage, tx: Tx, name: StackName): Promise<OfferedProgram> {
  const { id } = await findStack(tx, name);
  const current = await currentProgram(tx, id);
  if (!current) throw notDeployed(id);
  const { source, folder, git_commit, confinement, settings_version: version } = current;
  const { config, values } = await outlineOf(storage, tx, id, source, folder);
  const versions = tx.selectFrom('settings').select('sealed').where('stack', '=', id);
  const row = await versions.where('version', '=', version).executeTakeFirst();
  const inFiles = only(values, ({ origin }) => origin !== 'default' && !origin.startsWith('environment '));
  const own: Values = { ...inFiles, ...(row && openSettings(storage, id, row.sealed)) };
  const isSecret = (key: string): boolean =>
    holdsSecret(fieldOf(config, key)) || [own, values].some((part) => fieldOf<Values[string]>(part, key)?.secret);
  const copied = only(own, ({ value }, key) => value !== undefined && Object.hasOwn(config, key) && !isSecret(key));
  const declared = mapValues(config, (one, key) => ({
    ...declarationOf(one),
    ...(isSecret(key) && !holdsSecret(one) && { secret: true }),
  }));
  const defaults = only(declared, (one) => one.default !== undefined);
  return {
    program: { source, folder, git_commit, confinement },
    outline: {
      config: declared,
      values: mapValues(defaults, (one) => ({ value: one.default, secret: false, origin: 'default' })),
    },
    values: mapValues(copied, ({ value }) => ({ value })),
  };
}

async function checkFields(
  storage: Storage,
  tx: Tx,
  offered: OfferedProgram,
  given: TemplateDefinition,
): Promise<void> {
  const { config } = offered.outline;
  const unknown = given.fields.filter((name) => !Object.hasOwn(config, name));
  if (unknown.length > 0) {
    const hint = `It has: ${Object.keys(config).join(', ') || 'none'}. For those of a newer program, take that anew.`;
    throw invalid(`the offered program has no setting ${listWords(unknown, 'or')}`, hint);
  }
  const values = startingValues(offered, given, await readEnvironments(storage, tx));
  const hasValue = (name: string): boolean => given.fields.includes(name) || Object.hasOwn(values, name);
  const lacking = Object.keys(only(config, (one, name) => isRequired(declarationOf(one)) && !hasValue(name)));
  if (lacking.length === 0) return;
  const hint =
    "A stack's secrets are never passed on. Show the setting in the form, or attach an environment that has it.";
  throw invalid(`an order would have no value for ${listWords(lacking)}`, hint);
}

export type TemplateEdit = TemplateDefinition & { readonly version?: number; readonly takeProgram?: boolean };

/** An edit keeps the program, unless it names another stack or asks for the one that is deployed now. */
export async function saveTemplate(
  storage: Storage,
  tx: Tx,
  actor: Actor,
  name: TemplateName,
  { version: seen, takeProgram: takesAnew, ...definition }: TemplateEdit,
): Promise<Template> {
  const { project } = name;
  const { stack, sandbox, audience, people = [], teams = [], environments = [] } = definition;
  const id = templateId(name);
  refuseRealInDemo(storage, sandbox);
  await lockProject(tx, project);
  const old = await templateNamed(tx, name);
  requireVersion(`the template ${name.name}`, seen, old?.version ?? 0);
  for (const person of people) await findPerson(tx, person);
  for (const team of teams) {
    found(await tx.selectFrom('teams').select('name').where('name', '=', team).executeTakeFirst(), `team ${team}`);
  }
  // The names of the stacks are not known yet.
  await resolveEnvironments(storage, tx, { project, stack: '*' }, environments);

  const keeps = old && !takesAnew && templateOf(old).stack === stack;
  const offered = keeps ? programOf(storage, old) : await takeProgram(storage, tx, { project, stack });
  await checkFields(storage, tx, offered, definition);
  const version = (old?.version ?? 0) + 1;
  const row = {
    id,
    ...name,
    version,
    definition: JSON.stringify(definition),
    sealed: sealProgram(storage, id, offered),
  };
  await tx
    .insertInto('templates')
    .values(row)
    .onConflict((existing) => existing.column('id').doUpdateSet(row))
    .execute();
  if (!keeps) {
    const zip = await readSource({ ...storage, db: tx }, `${project}/${stack}`, offered.program.source);
    const sealed = storage.vault.seal(sourcePurpose(id), zip.toString('base64'));
    await tx.deleteFrom('template_sources').where('template', '=', id).execute();
    await tx.insertInto('template_sources').values({ template: id, sealed }).execute();
  }
  const details = { version, stack, sandbox, audience, people, teams, environments, source: offered.program.source };
  await audit(storage, tx, actor, 'template.update', { project, target: name.name, details });
  return templateOf(row);
}
