import { describe, expect, test } from 'vitest';
import { display, secret, UNKNOWN, type Mapping } from '../../../src/core/value.js';
import { claimOf } from '../../../src/providers/terraform/facts/claim-of.js';
import { holdsData } from '../../../src/providers/terraform/facts/holds-data.js';
import { asRename, deletesNothing, mustDeleteFirst } from '../../../src/providers/terraform/facts/replacement.js';
import { isNotFound } from '../../../src/providers/terraform/find/not-found.js';
import type { Field } from '../../../src/providers/terraform/schema/shape.js';
import type { ResourceType } from '../../../src/providers/terraform/stored-object.js';
import { attribute, object } from './shapes.js';

const text = attribute('string');
const required = attribute('string', { required: true });
const chosen = attribute('string', { computed: true });

/** A type of a provider that no table knows. */
function typeOf(name: string, fields: Record<string, Field>, identity?: string[]) {
  const identities = new Map(
    identity && [[name, { shape: object(Object.fromEntries(identity.map((key) => [key, text]))) }]],
  );
  const client = { launch: { source: 'acme/acme', dir: '/', env: {} }, schema: { identities, resources: new Map() } };
  return { name, shape: object(fields), client } as unknown as ResourceType;
}

describe('a claim', () => {
  const rule = typeOf('acme_rule', { name: required, bus_name: text, note: text }, ['name']);
  const claim = (view: Mapping, instance = 'one') =>
    display(claimOf(rule, view, { instance, place: { account: '1' } })!);

  test('follows the identity, a parent that the identity leaves out, and the place', () => {
    expect(claim({ name: 'a', note: 'x' })).toBe(claim({ name: 'a', note: 'y' }, 'two'));
    expect(claim({ name: 'a', bus_name: 'x' })).not.toBe(claim({ name: 'a', bus_name: 'y' }));
  });

  test('is unknown or secret with its name, and not known where the service chooses the id', () => {
    expect([claim({ name: UNKNOWN }), claim({ name: secret('a') })]).toEqual(['[known after apply]', '[secret]']);
    const server = typeOf('acme_server', { id: chosen, name: required }, ['id']);
    expect(claimOf(server, { name: 'a' }, { instance: 'one', place: undefined })).toBe(UNKNOWN);
  });
});

test.each([
  ['acme_thing', {}, {}, 'unknown'],
  ['acme_thing', { deletion_protection: text }, {}, true],
  ['acme_volume', {}, {}, true],
  ['acme_role_binding', {}, {}, false],
  ['acme_app_configuration', { soft_delete_retention_days: text }, {}, 'unknown'],
  ['acme_blob', { content: text }, { content: 'x' }, false],
  ['acme_blob', { content: text }, {}, true],
])('whether %s with the properties %j and %j holds data is %s', (name, fields, inputs, expected) => {
  expect(holdsData(typeOf(name, fields), inputs).holdsData).toBe(expected);
});

test.each([
  ['a new name', { name: required }, 'one', { name: 'two' }, false],
  ['the name in other letters', { name: required }, 'one', { name: 'ONE' }, 'unknown'],
  ['the same name, which is the id', { name: required }, 'one', { name: 'one' }, true],
  ['the same name and an id of the service', { name: required }, 'one/4711', { name: 'one' }, 'unknown'],
  ['a name generated from a prefix', { name: chosen, name_prefix: text }, 'one', {}, false],
  ['a generated name that is a mere id', { name: chosen }, 'one', {}, 'unknown'],
])('whether a replacement with %s deletes first', (_, fields, id, inputs, expected) => {
  const prior = { id, inputs: { name: 'one' }, outputs: { name: 'one' } };
  const change = { action: 'replace', replaceCauses: [{ path: ['name'], reason: '' }], inputs, outputs: {} } as const;
  expect(mustDeleteFirst(typeOf('acme_thing', fields), prior, change)).toBe(expected);
});

test.each([
  ['aws_ecs_task_definition', true, true, false],
  ['aws_lambda_layer_version', true, true, false],
  ['aws_ecs_task_definition', false, false, true],
  ['aws_cloudwatch_log_group', true, true, true],
  ['acme_thing', true, false, true],
])('%s with skip_destroy %s: deletes nothing is %s, and deletes first is %s', (name, skip, nothing, first) => {
  const type = typeOf(name, { name: required });
  const prior = { id: 'one', inputs: { name: 'one' }, outputs: { name: 'one', skip_destroy: skip } };
  const change = { action: 'replace', replaceCauses: [], inputs: prior.inputs, outputs: {} } as const;
  expect([deletesNothing(type, prior), mustDeleteFirst(type, prior, change)]).toEqual([nothing, first]);
});

test('an update of the name is a rename, unless the id is made of another property', () => {
  const type = typeOf('acme_project', { name: required, project_id: text });
  const outputs = { name: 'shop', link: 'projects/shop' };
  const rename = (more: Mapping) =>
    asRename(
      type,
      { id: 'projects/shop', inputs: {}, outputs },
      { action: 'update', replaceCauses: [], inputs: { name: 'Store', ...more }, outputs },
    );
  expect(rename({})).toEqual({ renames: true, outputs: { name: 'shop', link: UNKNOWN } });
  expect(rename({ project_id: 'shop' })).toEqual({ outputs });
});

test.each([
  ["reading SQS Queue (jobs): couldn't find resource", true],
  ['StatusCode: 404, NoSuchEntity', true],
  ['dial tcp: lookup iam.invalid: no such host', false],
  ['failed to refresh cached credentials, no EC2 IMDS role found, StatusCode: 404', false],
  ['parsing "/a/b": Segment 0 - not found', false],
  ['AccessDenied', false],
])('"%s" says that the object is missing: %s', (message, expected) => {
  expect(isNotFound([{ code: 'provider-error', message }])).toBe(expected);
});
