/** Guesses an object's import id from its inputs, for types that do not say how their ids are made. */
import { valueAt } from '../../../core/path.js';
import type { Mapping } from '../../../core/value.js';
import { namingOf } from '../facts/naming.js';
import type { ResourceType } from '../stored-object.js';

const SEPARATORS = [':', '/', ',', '|'];
const MAX_PARENTS = 3;

/** Fills in a form such as `{user}:{name}`. Undefined if a part is not there. */
export function fillForm(form: string, view: Mapping): string | undefined {
  let whole = true;
  const id = form.replace(/\{~?([\w.]+)\}/g, (_, path: string) => {
    const part = valueAt(view, path.split('.'));
    whole &&= typeof part === 'string' && part !== '';
    return part as string;
  });
  return whole ? id : undefined;
}

/** Most ids are the name, the parent's name, or the two joined. */
export function likelyForms(type: ResourceType, view: Mapping): string[] {
  const [name] = namingOf(type).name ?? [];
  const isParent = (key: string): boolean => {
    const value = view[key];
    return key !== name && typeof value === 'string' && /^[^\s{}]{1,300}$/.test(value);
  };
  const parents = [...type.shape.fields].flatMap(([key, { required }]) =>
    (required || key.endsWith('_id')) && isParent(key) ? key : [],
  );
  const joined = (first: string, second: string | number): string[] =>
    SEPARATORS.map((one) => `{${first}}${one}{${second}}`);
  if (parents.length > MAX_PARENTS) return name ? [`{${name}}`] : [];
  if (name) return [`{${name}}`, ...parents.flatMap((parent) => joined(parent, name))];
  const pairs = parents.flatMap((first) =>
    parents.flatMap((second) => (first === second ? [] : joined(first, second))),
  );
  return [...parents.map((parent) => `{${parent}}`), ...pairs];
}

/** The kinds in an Azure id, such as `subscriptions,resourcegroups,providers,servers`. */
export const kindsOf = (segments: readonly string[]): string =>
  segments
    .filter((_, at) => at % 2 === 1)
    .join()
    .toLowerCase();

/**
 * Works out the form of an Azure id. The provider rejects a wrong id with an example of a right one, which
 * shows whether the object is in a resource group or inside a parent that an input names.
 */
export function azureForm(refusal: string, view: Mapping, subscription: string): string | undefined {
  const example = /^\s*>\s*(\/subscriptions\/\S+)\s*$/m.exec(refusal)?.[1]?.split('/');
  if (!example) return undefined;
  const own = `/${example.at(-2)}/{name}`;
  if (example.length === 9)
    return `/subscriptions/${subscription}/resourceGroups/{resource_group_name}/providers/${example[6]}${own}`;
  const parents = Object.keys(view).filter((key) => {
    const value = view[key];
    return typeof value === 'string' && kindsOf(value.split('/')) === kindsOf(example.slice(0, -2));
  });
  return parents.length === 1 ? `{${parents[0]}}${own}` : undefined;
}
