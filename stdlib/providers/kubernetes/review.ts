/** Asks the cluster about a planned change, with dry runs. */
import type { Json, Marked, Mistake, Path, ReplaceCause, Review } from '../../../src/plugin/index.js';
import { apply, causesOf, CONFLICT_HINT, conflictsIn, fetchObject, ownedBy, standing } from './apply.js';
import type { Application, Conflict } from './apply.js';
import { isUnfit, Refusal, type Call } from './client/client.js';
import { locate, pathOf, type Served } from './client/discovery.js';
import { namespaceOf } from './facts.js';
import { apiVersionOf, DEFINITION, groupKind, IMMUTABLE, isStandardGroup, JOB, type Kind } from './kinds.js';
import { endedRollingUpdate, manifestOf, withoutCeded } from './manifest.js';
import { annotationOf, at, MARK, textAt, withAt, type KubeObject } from './object.js';
import { cleansUp, pendingOf } from './readiness.js';

interface Question extends Call, Marked {
  readonly inputs: KubeObject;
  readonly unknown: readonly Path[];
  readonly prior:
    { readonly inputs: KubeObject; readonly outputs: Readonly<Record<string, Json | undefined>> } | undefined;
}

/** The ways in which the server says that a field cannot change. */
const FIXED =
  /immutable|may not (?:change|be changed)|can ?not (?:change|be changed)|updates to .* are forbidden|may not add or remove/i;
const FORBIDDEN_USER = /cannot (?:create|patch) resource/;

/** The part of the server's path that the properties have. */
function pathIn(inputs: KubeObject, field: string): Path {
  const steps = (field.match(/[^.[\]]+/g) ?? []).map((step) => (/^\d+$/.test(step) ? Number(step) : step));
  const missing = steps.findIndex((_step, index) => at(inputs, ...steps.slice(0, index + 1)) === undefined);
  return missing < 0 ? steps : steps.slice(0, missing);
}

function mistakesIn(refusal: Refusal, inputs: KubeObject): Mistake[] {
  const { said } = refusal;
  const undeclared = Array.from(said.matchAll(/(\.\S+): field not declared in schema/g), ([, field = '']) => ({
    path: pathIn(inputs, field),
    message: `the cluster knows no field ${field.slice(1)}`,
    hint: 'Check its spelling and its indentation.',
  }));
  const invalid = (refusal.status === 422 ? causesOf(refusal) : []).map((cause) => {
    const field = textAt(cause, 'field') ?? '';
    const message = `the cluster refuses ${field || 'this'}: ${textAt(cause, 'message')}`;
    return { path: pathIn(inputs, field), message };
  });
  const found = [...undeclared, ...invalid];
  return found.length > 0 ? found : [{ path: [], message: refusal.message, hint: refusal.hint }];
}

/** The refusal, or undefined for a success. */
function refusalOf(answer: Promise<unknown>): Promise<Refusal | undefined> {
  return answer.then(
    () => undefined,
    (thrown: unknown) =>
      thrown instanceof Refusal && thrown.status !== 401 ? thrown : Promise.reject(thrown as Error),
  );
}

/** True if the refusal is about the object's own fields, so that no other step of the plan can lift it. */
const isAboutFields = ({ status, said }: Refusal): boolean =>
  status === 422 || isUnfit(said) || (status === 400 && !said.includes('webhook'));

async function reviewCreate(served: Served, question: Question): Promise<Review> {
  const { inputs, mark, client, signal } = question;
  const namespace = namespaceOf(served, inputs);
  const body = manifestOf(served, inputs, { namespace, mark, revision: 1 });
  const query = { dryRun: 'All', fieldValidation: 'Strict' };
  const refusal = await refusalOf(
    client.send({ method: 'POST', path: pathOf(served, namespace), query, body }, signal),
  );
  // The namespace may be yet to come. A name, port or address may be held by an object that goes first.
  if (!refusal || [404, 409].includes(refusal.status) || refusal.said.includes('already allocated')) return {};
  if (isAboutFields(refusal)) return { mistakes: mistakesIn(refusal, inputs) };
  // A replacement deletes first, and must not do so for an object that a policy of the cluster will turn down.
  const isDenied = /denied the request|violates PodSecurity/.test(refusal.said);
  if (isDenied && (await fetchObject(question, served, inputs))) return { mistakes: mistakesIn(refusal, inputs) };
  return { notes: [`A dry run was refused, and so may the create be: ${refusal.said}`] };
}

/** A conflict hides every other refusal, so a second dry run overrules it. */
async function tryChange(call: Call, change: Application): Promise<{ conflicts: Conflict[]; refusal?: Refusal }> {
  const first = await refusalOf(apply(call, change));
  const conflicts = conflictsIn(first);
  const refusal = conflicts.length > 0 ? await refusalOf(apply(call, change, true)) : first;
  return { conflicts, ...(refusal && { refusal }) };
}

function fixedFields(refusal: Refusal | undefined, inputs: KubeObject): ReplaceCause[] {
  const causes = refusal?.status === 422 ? causesOf(refusal) : [];
  const fields = causes
    .filter((cause) => FIXED.test(textAt(cause, 'message') ?? ''))
    .map((cause) => textAt(cause, 'field'));
  return [...new Set(fields)].map((field) => ({
    path: pathIn(inputs, field ?? ''),
    reason: 'cannot be changed in place',
  }));
}

async function reviewUpdate(
  served: Served,
  question: Question,
  prior: NonNullable<Question['prior']>,
): Promise<Review> {
  const { mark, unknown } = question;
  const live = (await fetchObject(question, served, prior.inputs))?.live;
  if (!live) {
    const isSpent = cleansUp(served, prior.inputs);
    return isSpent ? { replaces: [{ path: [], reason: 'has finished, and has to be made anew to run again' }] } : {};
  }
  const runsOnce = groupKind(served) === JOB || groupKind(served) === 'core/Pod';
  if (runsOnce && prior.outputs['ready'] !== true && pendingOf(served, live)?.failed)
    return { replaces: [{ path: [], reason: 'has failed, and has to be made anew to run again' }] };

  // What is not known yet is tried with the value that it has now.
  const known = unknown.reduceRight((all, path) => withAt(all, path, at(prior.inputs, ...path)), question.inputs);
  const strategy = endedRollingUpdate(served, known, live);
  const tried = strategy ? withAt(known, ['spec', strategy], at(live, 'spec', strategy)) : known;
  const inputs = withoutCeded(tried, prior.inputs, live);
  const { conflicts, refusal } = await tryChange(question, { served, inputs, mark, live, dryRun: true });
  const fixed = fixedFields(refusal, inputs);
  if (fixed.length > 0) return { replaces: fixed };
  const mayBeFixed = unknown.filter((path) =>
    IMMUTABLE[groupKind(served)]?.some((field) => `${path.join('.')}.`.startsWith(`${field}.`)),
  );
  const reason = 'may change, and cannot be changed in place';
  if (mayBeFixed.length > 0) return { replaces: mayBeFixed.map((path) => ({ path, reason })) };

  if (refusal && isAboutFields(refusal) && unknown.length === 0) return { mistakes: mistakesIn(refusal, inputs) };
  // An import takes over the fields that the program sets.
  const left = annotationOf(live, MARK) === mark ? standing(conflicts, inputs) : [];
  const cause =
    refusal && FORBIDDEN_USER.test(refusal.said)
      ? 'so it may turn out to need a replacement'
      : 'and so may the update be';
  return {
    mistakes: left.map((one) => ({ path: pathIn(inputs, one.field), message: ownedBy(one), hint: CONFLICT_HINT })),
    notes: [
      ...conflicts.map((one) => `${ownedBy(one)}, and is taken over`),
      ...(refusal && !isAboutFields(refusal) ? [`A dry run was refused, ${cause}: ${refusal.said}`] : []),
    ],
  };
}

export async function review(kind: Kind, question: Question): Promise<Review> {
  const { inputs, prior, unknown, client } = question;
  const redefines = groupKind(kind) === DEFINITION;
  if (redefines) client.redefined.add(`${textAt(inputs, 'spec', 'group')}/${textAt(inputs, 'spec', 'names', 'kind')}`);
  if (!prior && unknown.length > 0) return {};
  const isRedefined = client.redefined.has(groupKind(kind));
  const served = await locate(question, kind);
  if (!served) {
    const message = `the cluster has no kind ${kind.kind} in ${apiVersionOf(kind)}`;
    const hint = 'To see the kinds and versions that it has, run: kubectl api-resources';
    if (isStandardGroup(kind.group)) return { mistakes: [{ path: [], message, hint }] };
    return isRedefined ? {} : { notes: [`It is not checked, since ${message} yet. Its definition has to come first.`] };
  }
  const result = await (prior ? reviewUpdate(served, question, prior) : reviewCreate(served, question));
  // The cluster still has the old definition, so its verdict on the fields may not hold.
  if (!isRedefined) return { ...result, redefines: redefines && prior !== undefined };
  return { ...result, mistakes: result.mistakes?.filter(({ hint }) => hint === CONFLICT_HINT) ?? [] };
}
