/**
 * Many settings can be written either on an object or as a resource of their own, such as a bucket's versioning. The
 * parent then reads the setting back into a field, which is a *mirror*. No schema says which fields these are, and a
 * mirror in a state file may be older than its owner, so they are told mainly by their names and their form.
 */
import { MultiMap } from '../../core/multi-map.js';
import {
  entriesOf,
  isList,
  isMapping,
  sameValue,
  type JsonObject,
  type Mapping,
  type Value,
} from '../../core/value.js';
import { keywordsOf, wordsOf } from './name-words.js';
import { viewShape, type Field, type ObjectShape, type Shape } from './schema/shape.js';
import type { ResourceType } from './stored-object.js';
import { isBlank, textsIn } from './values/writable-part.js';

/** A resource that names an object as the one it belongs to. */
export interface Child {
  readonly type: string;
  readonly attributes: JsonObject;
}

export interface Mirror {
  readonly name: string;
  readonly owners: readonly Child[];
}

/** A parent and one child. */
interface Pair {
  readonly parent: ResourceType;
  readonly view: Mapping;
  readonly child: Child;
  readonly childShape: ObjectShape;
  /** What a program can give the child, without the attributes that name the parent. */
  readonly settings: readonly (readonly [string, Value])[];
  /** The keywords that say what the child is to the parent, such as `policy` for `aws_iam_role_policy`. */
  readonly topic: readonly string[];
  /** The child takes its id from the parent, so it is a part of it. */
  readonly sharesId: boolean;
  /** The child only ties the parent to something else. */
  readonly isLink: boolean;
  readonly isNamedAfterParent: boolean;
}

const OWN_FIELDS = new Set(['id', 'arn', 'region', 'tags', 'tags_all', 'timeouts']);
/** These fields are too common to show that two types are related. */
const COMMON_FIELDS = new Set([...OWN_FIELDS, 'name', 'description', 'location', 'type']);

/** The keywords of the child's type that follow the parent's noun, or else those that the parent's type lacks. */
function topicOf(parentType: string, childType: string): string[] {
  const [parent, child] = [keywordsOf(parentType), keywordsOf(childType)];
  const noun = child.indexOf(parent.at(-1) ?? '');
  return noun < 0 ? child.filter((word) => !parent.includes(word)) : child.slice(noun + 1);
}

function pairOf(parent: ResourceType, view: Mapping, child: Child): Pair | undefined {
  const childShape = parent.client.schema.resources.get(child.type)?.shape;
  if (!childShape) return undefined;
  const names = textsIn([view['id'] ?? null, view['arn'] ?? null, view['name'] ?? null]).filter(Boolean);
  const settings = entriesOf<Value>(child.attributes).filter(
    ([name, value]) =>
      childShape.fields.get(name)?.settable && !OWN_FIELDS.has(name) && !names.some((each) => each === value),
  );
  // A rule may say which of the parent's lists it is in, with `type: ingress` or `egress: true`.
  const kinds = textsIn(settings.map(([name, value]) => (value === true ? name : isList(value) ? null : value)));
  const lists = kinds.filter((kind) => isList(view[kind]));
  const { id } = child.attributes;
  return {
    parent,
    view,
    child,
    childShape,
    settings,
    topic: [...topicOf(parent.name, child.type), ...lists.flatMap(keywordsOf)],
    sharesId: typeof id === 'string' && names.some((name) => id.startsWith(name)),
    isLink: /_(attachment|association|exclusive)$/.test(child.type),
    isNamedAfterParent: child.type.startsWith(`${parent.name}_`),
  };
}

/** True if an item of a parent's list is what the child made: it has the child's id, or they agree in all that both have. */
export function isMadeBy(item: Value, { attributes }: Child): boolean {
  if (!isMapping(item)) return Object.values(attributes).includes(item as string);
  if (Object.values(item).some((part) => !isBlank(part) && part === attributes['id'])) return true;
  // The child may have a longer name for a field, as a route has `destination_cidr_block` for `cidr_block`.
  const counterparts = (name: string): Value[] =>
    entriesOf(attributes).flatMap(([key, part]) => (`_${key}`.endsWith(`_${name}`) && !isBlank(part) ? [part] : []));
  const shared = entriesOf(item).filter(([name, part]) => !isBlank(part) && counterparts(name).length > 0);
  return shared.length > 0 && shared.every(([name, part]) => counterparts(name).some((each) => sameValue(part, each)));
}

function hasBlock(shape: Shape, name: string): boolean {
  if ('item' in shape) return hasBlock(shape.item, name);
  const blocks = shape.kind === 'object' ? [...shape.fields].filter(([, field]) => field.form !== 'value') : [];
  return blocks.some(([key, field]) => key === name || hasBlock(field.shape, name));
}

const includesAll = (words: readonly string[], some: readonly string[]): boolean =>
  some.length > 0 && some.every((word) => words.includes(word));

/** True if the child's type is called after the field. */
function isCalledAfter(pair: Pair, name: string): boolean {
  const { parent, child, childShape, settings, topic, isNamedAfterParent } = pair;
  const keywords = keywordsOf(name);
  // `aws_iam_role_policy` has the topic of `inline_policy`.
  if (includesAll(topic, keywords) && includesAll(keywords, topic)) return true;
  // `aws_route` is the `route` of `aws_route_table`, with no word of its own.
  const start = child.type.slice(0, -name.length - 1);
  if (child.type === `${start}_${name}` && includesAll(wordsOf(parent.name), wordsOf(start))) return true;
  // `aws_s3_bucket_request_payment_configuration` has a part of `request_payer` in its type, and the rest in a setting.
  const required = settings.filter(([key]) => childShape.fields.get(key)?.required).map(([key]) => keywordsOf(key));
  const isAlike = isNamedAfterParent && keywords.some((word) => topic.includes(word));
  return (
    isAlike && required.some((words) => includesAll(keywords, words) && includesAll([...topic, ...words], keywords))
  );
}

/** True if the child could be one item of the field: it has most of an item's fields, or the id that an item is. */
function addsItem({ view, child, childShape, settings, isLink }: Pair, name: string, item: Shape): boolean {
  const items = view[name];
  if (isLink && isList(items) && items.some((each) => isMadeBy(each, child))) return true;
  if (item.kind === 'object') {
    const keys = [...item.fields.keys()].filter((key) => !COMMON_FIELDS.has(key));
    const shared = keys.filter((key) => childShape.fields.get(key)?.settable);
    return shared.length > (isLink ? 1 : 2) && shared.length * 2 >= keys.length;
  }
  const ids = settings.filter(([key, value]) => /_(id|arn)s?$/.test(key) && value);
  const ours = keywordsOf(name);
  return isLink && ids.some(([key]) => includesAll(ours, keywordsOf(key)) || includesAll(keywordsOf(key), ours));
}

/** True if a link holds the field's value, as a gateway's attachment holds its `vpc_id`. */
function isLinkedValue({ view, child, settings, isLink, isNamedAfterParent }: Pair, name: string): boolean {
  const isAbout = isNamedAfterParent || includesAll(keywordsOf(child.type), keywordsOf(name));
  const isHeld = settings.some(([, value]) => typeof value === 'string' && value !== '' && value === view[name]);
  return isLink && isAbout && isHeld;
}

function mayOwn(pair: Pair, name: string, field: Field): boolean {
  const { view, child, sharesId } = pair;
  const shape = viewShape(field.shape);
  if (shape.kind === 'list' || shape.kind === 'set') {
    // A network rule with `egress: false` is no part of `egress`.
    return child.attributes[name] !== false && (isCalledAfter(pair, name) || addsItem(pair, name, shape.item));
  }
  // A network's second address range has a name like its first, but it is a separate object.
  const value = view[name] ?? null;
  return isCalledAfter(pair, name) && (sharesId || isBlank(value) || isMadeBy(value, child));
}

/**
 * Scores how well a field's name fits the child. Words of its topic count most, then words of its settings.
 * Other words lower the score.
 */
function likeness(pair: Pair, name: string): number {
  const others = pair.settings.flatMap(([key]) => wordsOf(key));
  const scores = wordsOf(name).map((word) => (pair.topic.includes(word) ? 10 : others.includes(word) ? 7 : -1));
  return scores.reduce((sum: number, score) => sum + score, 0);
}

/** A child owns the field that is most like it, so that a queue's policy does not take its `redrive_policy` too. */
function ownedBy(pair: Pair, fields: readonly (readonly [string, Field])[]): string[] {
  const candidates = fields.filter(([name, field]) => field.settable && mayOwn(pair, name, field));
  const best = Math.max(...candidates.map(([name]) => likeness(pair, name)));
  const alike = candidates.filter(([name]) => likeness(pair, name) === best);
  const certain = fields.filter(
    ([name, field]) =>
      isLinkedValue(pair, name) || (field.deprecated && pair.isNamedAfterParent && hasBlock(pair.childShape, name)),
  );
  return [...alike, ...certain].map(([name]) => name);
}

/**
 * Finds the fields of an object that show what another resource sets. That resource is one of its children or
 * `dependants`. A dependant was made later, so no program can have written its id.
 */
export function findMirrors(
  type: ResourceType,
  view: Mapping,
  children: readonly Child[],
  dependants: readonly Child[],
): Mirror[] {
  // Only a program can have filled an attribute that is not computed. The schema does not say so of a block.
  const fields = [...type.shape.fields].filter(
    ([name, field]) => !OWN_FIELDS.has(name) && !field.required && (field.computed || field.form === 'block'),
  );
  const owners = new MultiMap<string, Child>();
  for (const child of children) {
    const pair = pairOf(type, view, child);
    for (const name of pair ? ownedBy(pair, fields) : []) owners.add(name, child);
  }
  for (const [name] of fields) {
    const texts = new Set<Value | undefined>(textsIn(view[name] ?? null));
    for (const dependant of dependants) if (texts.has(dependant.attributes['id'])) owners.add(name, dependant);
  }
  return fields.map(([name]) => ({ name, owners: [...owners.get(name)] })).filter((mirror) => mirror.owners.length > 0);
}

/**
 * The computed flags that a child may switch on as a side effect, as an Elastic IP's `public_ip` does to an instance's
 * `associate_public_ip_address`.
 */
export function findSharedFlags(type: ResourceType, inputs: Mapping, children: readonly Child[]): string[] {
  const topics = children
    .flatMap(({ attributes }) => entriesOf(attributes).filter(([, value]) => !isBlank(value)))
    .map(([key]) => keywordsOf(key))
    .filter((words) => words.length > 1);
  return Object.keys(inputs).filter((name) => {
    const isOff = inputs[name] === false && type.shape.fields.get(name)?.computed;
    return isOff && topics.some((words) => includesAll(keywordsOf(name), words));
  });
}
