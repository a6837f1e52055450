/**
 * An API server with no controllers: it stores objects, and reports each as ready. It checks names, labels and the
 * usual immutable fields. It takes every namespace and kind to exist, since a real cluster has many that a program lacks.
 */
import { isDeepStrictEqual } from 'node:util';
import type {
  Emulator,
  Json,
  JsonObject,
  SandboxRequest,
  SandboxResponse,
  SandboxStorage,
} from '../../../../src/plugin/index.js';
import {
  DEFINITION,
  groupKind,
  IMMUTABLE,
  NAMESPACE,
  parseKind,
  standardKinds,
  type Kind,
  type Serving,
} from '../kinds.js';
import { at, listAt, objectAt, textAt, type KubeObject } from '../object.js';
import { complete } from './complete.js';
import { isObject } from '../../is-object.js';

const DEFINITIONS = 'apiextensions.k8s.io/customresourcedefinitions/';
const ROUTE = /^\/(?:api|apis\/([^/]+))\/([^/]+)(?:(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?)?$/;
const SUBDOMAIN = /^(?=.{1,253}$)[a-z\d]([a-z\d.-]*[a-z\d])?$/;
const LABEL_VALUE = /^(?=.{0,63}$)([A-Za-z\d]([\w.-]*[A-Za-z\d])?)?$/;

const reply = (status: number, body: Json): SandboxResponse => ({
  status,
  headers: { 'content-type': 'application/json' },
  body: JSON.stringify(body),
});
const refuse = (code: number, message: string, details: JsonObject = {}): SandboxResponse =>
  reply(code, { kind: 'Status', status: 'Failure', code, message, details });

const objectsUnder = (storage: SandboxStorage, prefix: string): Json[] =>
  storage.keys(prefix).flatMap((key) => storage.get(key) ?? []);

function kindsOf(storage: SandboxStorage): (Kind & Serving)[] {
  const standard = Object.entries(standardKinds()).flatMap(([type, serving]) => {
    const kind = parseKind(type);
    return kind ? { ...kind, ...serving } : [];
  });
  const custom = objectsUnder(storage, DEFINITIONS).flatMap((definition) =>
    listAt(definition, 'spec', 'versions').map((version) => ({
      group: textAt(definition, 'spec', 'group') ?? '',
      version: textAt(version, 'name') ?? '',
      kind: textAt(definition, 'spec', 'names', 'kind') ?? '',
      plural: textAt(definition, 'spec', 'names', 'plural') ?? '',
      namespaced: at(definition, 'spec', 'scope') === 'Namespaced',
    })),
  );
  return [...standard, ...custom];
}

function* faultsOf(kind: string, object: KubeObject, old: Json | undefined): Generator<JsonObject> {
  const { name, labels = {} } = object.metadata;
  if (!kind.startsWith('rbac.') && !SUBDOMAIN.test(name)) {
    const message = `Invalid value: "${name}": must consist of lower case letters, digits, '-' or '.'`;
    yield { field: 'metadata.name', message };
  }
  for (const value of Object.values(labels).filter((one) => !LABEL_VALUE.test(one))) {
    const message = `Invalid value: "${value}": must be at most 63 letters, digits, '-', '_' or '.'`;
    yield { field: 'metadata.labels', message };
  }
  const frozen = at(old, 'immutable') === true ? ['data', 'binaryData', 'immutable'] : [];
  for (const field of old ? [...(IMMUTABLE[kind] ?? []), ...frozen] : []) {
    const [now, before] = [object, old].map((one) => at(one, ...field.split('.')));
    if (!isDeepStrictEqual(now, before)) yield { field, message: 'Invalid value: field is immutable' };
  }
}

/** Lists count as atomic. */
function fieldSetOf(value: Json): JsonObject {
  const fields = isObject(value) ? Object.entries(value) : [];
  return Object.fromEntries(fields.map(([key, field]) => [`f:${key}`, fieldSetOf(field)]));
}

function write(
  { method, url, body }: SandboxRequest,
  storage: SandboxStorage,
  group: string,
  folder: string,
): SandboxResponse {
  const sent = JSON.parse(Buffer.from(body).toString()) as KubeObject;
  const { name } = sent.metadata;
  const kind = groupKind({ group, kind: textAt(sent, 'kind') ?? '' });
  const stored = storage.get(folder + name);
  const old = method === 'POST' ? undefined : stored;
  const managedFields = [{ manager: url.searchParams.get('fieldManager'), fieldsV1: fieldSetOf(sent) }];
  const count = Number(storage.get('count') ?? 0) + 1;
  const object = complete(kind, { ...sent, metadata: { ...sent.metadata, managedFields } as never }, old, count);
  const causes = [...faultsOf(kind, object, old)];
  if (causes.length > 0) {
    const reasons = causes.map((cause) => `${textAt(cause, 'field')}: ${textAt(cause, 'message')}`);
    return refuse(422, `"${name}" is invalid: ${reasons.join(', ')}`, { causes });
  }
  if (stored && !old) return refuse(409, `"${name}" already exists`);
  if (url.searchParams.has('dryRun')) return reply(200, object);
  if (!old) storage.set('count', count);
  storage.set(folder + name, object);
  return reply(200, object);
}

function remove(storage: SandboxStorage, key: string, group: string, object: Json): void {
  const kind = groupKind({ group, kind: textAt(object, 'kind') ?? '' });
  const instances = `${textAt(object, 'spec', 'group')}/${textAt(object, 'spec', 'names', 'plural')}/`;
  const isInside = (other: string): boolean =>
    kind === DEFINITION ? other.startsWith(instances) : other.split('/')[2] === textAt(object, 'metadata', 'name');
  const contents = kind === NAMESPACE || kind === DEFINITION ? storage.keys('').filter(isInside) : [];
  for (const doomed of [key, ...contents]) storage.delete(doomed);
}

export const emulator: Emulator = {
  handle(request, storage) {
    const { method, rawPath } = request;
    if (rawPath === '/apis') {
      const kinds = kindsOf(storage).filter(({ group }) => group !== 'core');
      const groups = [...new Set(kinds.map(({ group }) => group))].map((name) => {
        const versions = new Set(kinds.flatMap(({ group, version }) => (group === name ? version : [])));
        return { name, versions: Array.from(versions, (version) => ({ version })) };
      });
      return reply(200, { groups });
    }
    const steps = ROUTE.exec(rawPath)?.map((step: string | undefined) => step && decodeURIComponent(step));
    if (!steps) return refuse(404, `The sandbox does not offer ${rawPath}.`);
    const [, group = 'core', version, namespace, plural, name] = steps;
    if (plural === undefined) {
      const kinds = kindsOf(storage).filter((one) => one.group === group && one.version === version);
      const resources = kinds.map(({ plural, kind, namespaced }) => ({
        name: plural,
        kind,
        namespaced,
        verbs: ['delete'],
      }));
      return reply(200, { resources });
    }

    const folder = `${group}/${plural}/${namespace ?? ''}/`;
    if (method === 'POST' || method === 'PATCH') return write(request, storage, group, folder);
    if (name === undefined)
      return reply(200, { items: objectsUnder(storage, namespace ? folder : `${group}/${plural}/`) });
    const object = storage.get(folder + name);
    if (!object) return refuse(404, `${plural} "${name}" not found`, { name });
    if (method === 'DELETE') remove(storage, folder + name, group, object);
    return reply(200, objectAt(object));
  },
  throttle: () => refuse(429, 'Too many requests, please try again later.'),
};
