/** Sorts an object's outputs: those that someone can set, and those that are fixed when it is made. */
import { valueAt } from '../../../core/path.js';
import { entriesOf, isMapping, mapChildren, mappingOf, reveal, Secret, secret } from '../../../core/value.js';
import type { Mapping, Value } from '../../../core/value.js';
import { childShape, viewShape, type Shape } from '../schema/shape.js';

/**
 * Leaves out the read-only values. `effective_labels` stays, because labels that were added outside show only
 * there.
 */
export function settingsIn(whole: Shape, view: Value): Value {
  if (view instanceof Secret) return secret(settingsIn(whole, view.reveal()));
  const shape = viewShape(whole);
  if (shape.kind === 'dynamic') return view;
  const inner = mapChildren(view, (part, key) => settingsIn(childShape(shape, key), part));
  if (shape.kind !== 'object' || !isMapping(inner)) return inner;
  const isSetting = (name: string): boolean =>
    name !== 'id' && [name, name.replace(/^effective_|_all$/, '')].some((one) => shape.fields.get(one)?.settable);
  return mappingOf(entriesOf(inner).filter(([name, part]) => part !== null && isSetting(name)));
}

const UNIQUE_ID = /^(uid|unique_id|guid|resource_guid|generated_id)$/;
const CREATION_TIME = /^((create|created|creation)_(date|time|timestamp|at|on)|time_created|date_created)$/;

export function originIn(shape: Shape, outputs: Mapping): Mapping {
  const fields = shape.kind === 'object' ? [...shape.fields] : [];
  const textAt = (...path: string[]): string => {
    const text = reveal(valueAt(outputs, path) ?? null);
    return typeof text === 'string' ? text : '';
  };
  const marks: [string, string | number | undefined][] = [
    ['uid', textAt('metadata', 'uid') || textAt('object', 'metadata', 'uid')],
    ['subscription', /^\/subscriptions\/([^/]+)/.exec(textAt('id'))?.[1]?.toLowerCase()],
    ['account', /^arn:[^:]*:[^:]*:[^:]*:(\d{12}):/.exec(textAt('arn'))?.[1]],
  ];
  for (const [name, { settable }] of fields) {
    if (!settable && UNIQUE_ID.test(name)) marks.push([name, textAt(name)]);
    // Different versions of a provider format the same time differently.
    if (!settable && CREATION_TIME.test(name))
      marks.push([name, Math.max(0, Math.floor(Date.parse(textAt(name)) / 1000))]);
  }
  return mappingOf(marks.flatMap(([name, mark]) => (mark ? [[name, mark] as const] : [])));
}
