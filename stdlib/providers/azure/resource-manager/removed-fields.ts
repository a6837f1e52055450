/** By the contract a PUT removes what it leaves out, but many services keep it. */
import { isDeepStrictEqual } from 'node:util';
import { ProviderError, type Json, type JsonObject } from '../../../../src/plugin/index.js';
import { isList, jsonAt, mapFields } from './json.js';
import { counterpart } from './merge-body.js';
import { write, type Target } from './target.js';
import { isObject } from '../../is-object.js';

interface Versions {
  /** What the program had set, and the body of the request. */
  readonly before: Json | undefined;
  readonly sent: Json | undefined;
  /** What Azure reported before the request, and after it. */
  readonly was: Json | undefined;
  readonly now: Json | undefined;
}

interface LeftOver {
  readonly path: readonly (string | number)[];
  /** Otherwise Azure never shows it. */
  readonly isShown: boolean;
}

function leftOver({ before, sent, was, now }: Versions, path: LeftOver['path'] = []): LeftOver[] {
  if (before === undefined) return [];
  const inside = (step: string | number, item: Json, at: (outer: Json | undefined) => Json | undefined): LeftOver[] =>
    leftOver({ before: item, sent: at(sent), was: at(was), now: at(now) }, [...path, step]);
  if (sent === undefined && now === undefined) return was === undefined ? [{ path, isShown: false }] : [];
  if (isObject(before))
    return Object.entries(before).flatMap(([key, field]) => inside(key, field, (outer) => jsonAt(outer, key)));
  if (!isList(before)) return sent === undefined && same(before, now) ? [{ path, isShown: true }] : [];
  const has = (list: Json | undefined, item: Json): boolean =>
    counterpart(item, list) !== undefined || (isList(list) && list.some((other) => isPartOf(item, other)));
  return before.flatMap((item, index) => {
    if (counterpart(item, sent)) return inside(index, item, (list) => counterpart(item, list));
    return has(now, item) && !has(sent, item) ? [{ path: [...path, index], isShown: true }] : [];
  });
}

const same = (a: Json, b: Json | undefined): boolean =>
  typeof a === 'string' && typeof b === 'string' ? a.toLowerCase() === b.toLowerCase() : isDeepStrictEqual(a, b);

const isPartOf = (part: Json, whole: Json | undefined): boolean =>
  isObject(part)
    ? Object.entries(part).every(([key, field]) => isPartOf(field, jsonAt(whole, key)))
    : same(part, whole);

function withNull(value: Json | undefined, [key, ...rest]: readonly string[]): Json {
  return key === undefined || !isObject(value) ? null : { ...value, [key]: withNull(jsonAt(value, key), rest) };
}

/** Some services replace what a PATCH names, so the tags and each field of `properties` in it are whole. */
function patchFor(sent: JsonObject, paths: readonly (readonly string[])[]): JsonObject {
  const { properties, tags } = paths.reduce<Json>(withNull, { properties: {}, ...sent }) as JsonObject;
  const named = mapFields(properties as JsonObject, (field, key) =>
    paths.some((path) => path[1] === key) ? field : undefined,
  );
  return { ...(tags && { tags }), properties: named };
}

/**
 * Asks once more, with the nulls of a merge patch, and warns of what may be left. That is no failure, since a value
 * that stays may be Azure's default. It gives the resource as it is afterwards.
 */
export async function finishRemoval(target: Target, versions: Versions & { now: JsonObject }): Promise<JsonObject> {
  const paths = leftOver(versions).flatMap(({ path, isShown }) =>
    isShown && path[0] === 'properties' && path.length > 1 && path.every((step) => typeof step === 'string')
      ? [path]
      : [],
  );
  let { now } = versions;
  try {
    const bodyFor = (): JsonObject => patchFor(versions.sent as JsonObject, paths);
    if (paths.length > 0) now = await write(target, { verb: 'update', method: 'PATCH', bodyFor });
  } catch (thrown) {
    if (!(thrown instanceof ProviderError) || thrown.uncertain) throw thrown;
  }
  for (const { path, isShown } of leftOver({ ...versions, now })) {
    const name = path.join('.').replaceAll(/\.(\d+)(?=\.|$)/g, '[$1]');
    target.call.warn(
      isShown
        ? `Azure still has the old value of ${name}. Unless that is its default, write the value that you want`
        : `Azure does not show ${name}, and may have kept it. To be sure, write the value that you want`,
    );
  }
  return now;
}
