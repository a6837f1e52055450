/** Finds the changes in place that make Azure delete data. */
import { isDeepStrictEqual } from 'node:util';
import type { Json, JsonObject, ReplaceCause } from '../../../../src/plugin/index.js';
import { shapeOf, type ArmType, type Shape } from './catalog.js';
import { isList, jsonAt } from './json.js';
import { holdsData } from './known-types.js';

const RETENTION = /retention|ToKeep$|backup\w*\.count$/i;
const EXPIRY = /(ttl|timeToLive|autoDeleteOnIdle)$/i;
const HARMLESS =
  /immutab|lock|minimum|redundancy|tier|interval(InMinutes)?$|weekOfYear|permanent|^properties\.retentionInterval/i;
/** For these, zero means that nothing is kept. For the others it means that everything is. */
const ZERO_KEEPS_NOTHING = /backup|delete|snapshot|(weekly|monthly|yearly)Retention/i;
const DEEPEST = 5;
const SECONDS = [31_536_000, 2_592_000, 604_800, 86_400, 3600, 60, 1];

/** The settings that say how long data is kept. Only these are read, so that other unknown values raise no alarm. */
function retentionPaths(shape: Shape, path: readonly string[], expires: boolean): string[][] {
  const text = path.join('.');
  if (shape.readOnly || path.length > DEEPEST) return [];
  if (shape.properties)
    return Object.keys(shape.properties).flatMap((key) => retentionPaths(shape.at(key), [...path, key], expires));
  return (RETENTION.test(text) || (expires && EXPIRY.test(text))) && !HARMLESS.test(text) ? [[...path]] : [];
}

/** A number, a switch, or an ISO 8601 duration in seconds. */
export function amountOf(value: Json | undefined): number | undefined {
  if (typeof value === 'number' || typeof value === 'boolean') return Number(value);
  if (typeof value !== 'string') return undefined;
  if (/^-?\d+$/.test(value)) return Number(value);
  const parts = /^P(\d+Y)?(\d+M)?(\d+W)?(\d+D)?T?(\d+H)?(\d+M)?([\d.]+S)?$/i.exec(value)?.slice(1);
  return parts?.reduce((sum, part, index) => sum + Number.parseFloat(part ?? '0') * (SECONDS[index] ?? 0), 0);
}

function keepsLess(name: string, was: Json | undefined, given: Json | undefined, now: Json | undefined): boolean {
  // A setting that is removed goes back to Azure's default, which may be shorter.
  if (now === undefined) return given !== undefined && given !== false && !EXPIRY.test(name);
  if (typeof now === 'boolean') return ZERO_KEEPS_NOTHING.test(name) ? was === true && !now : was !== true && now;
  const kept = (amount = 0): number => (amount > 0 || ZERO_KEEPS_NOTHING.test(name) ? amount : Infinity);
  return amountOf(now) !== undefined && kept(amountOf(now)) < kept(amountOf(was));
}

/** The rules of a storage account's lifecycle policy that delete something, without their names. */
function deletingRules(body: JsonObject): Json[] {
  const rules = jsonAt(body, 'properties', 'policy', 'rules');
  return (isList(rules) ? rules : []).flatMap((rule) => {
    if (jsonAt(rule, 'enabled') === false) return [];
    const filters = JSON.parse(JSON.stringify(jsonAt(rule, 'definition', 'filters') ?? {})) as Json;
    return ['baseBlob', 'snapshot', 'version'].flatMap((target) => {
      const after = Object.entries(jsonAt(rule, 'definition', 'actions', target, 'delete') ?? {});
      return after.map(([since, days]) => ({ what: [target, since, filters], days: Number(days) }));
    });
  });
}

export const isLifecyclePolicy = ({ name }: ArmType): boolean => /storageAccounts\/managementPolicies$/i.test(name);

interface Change {
  readonly before: JsonObject;
  readonly inputs: JsonObject;
  readonly outputs: Partial<JsonObject>;
}

export function destroysData(type: ArmType, { before, inputs, outputs }: Change): ReplaceCause[] {
  if (isLifecyclePolicy(type)) {
    const covers = (old: Json, rule: Json): boolean =>
      isDeepStrictEqual(jsonAt(old, 'what'), jsonAt(rule, 'what')) &&
      Number(jsonAt(old, 'days')) <= Number(jsonAt(rule, 'days'));
    const isCovered = deletingRules(inputs).every((rule) => deletingRules(before).some((old) => covers(old, rule)));
    return isCovered
      ? []
      : [{ path: ['properties', 'policy', 'rules'], reason: 'deletes blobs that were kept before' }];
  }
  const paths = retentionPaths(shapeOf(type).at('properties'), ['properties'], holdsData(type) === true);
  return paths.flatMap((path) => {
    const [given, now] = [jsonAt(before, ...path), jsonAt(inputs, ...path)];
    const was = given ?? jsonAt(outputs as JsonObject, ...path);
    const name = `${type.name}.${path.join('.')}`;
    return given !== now && keepsLess(name, was, given, now) ? [{ path, reason: 'keeps data for a shorter time' }] : [];
  });
}
