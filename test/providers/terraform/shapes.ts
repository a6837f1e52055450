import {
  shapeOfType,
  type Field,
  type ObjectShape,
  type Shape,
} from '../../../src/providers/terraform/schema/shape.js';
import type { Json } from '../../../src/core/value.js';

export const attribute = (type: Json, flags: Partial<Field> = {}): Field => ({
  shape: shapeOfType(type),
  form: 'value',
  settable: true,
  ...flags,
});
export const object = (fields: Record<string, Field>): ObjectShape => ({
  kind: 'object',
  fields: new Map(Object.entries(fields)),
});
export const block = (shape: Shape, flags: Partial<Field> = {}): Field => ({
  shape,
  form: 'block',
  settable: true,
  ...flags,
});

const id = attribute('string', { computed: true, settable: false });
const rule = object({ port: attribute('number'), note: attribute('string'), id });

export const SERVER = object({
  id,
  name: attribute('string'),
  size: attribute('number'),
  public: attribute('bool'),
  zone: attribute('string', { computed: true }),
  password: attribute('string', { sensitive: true }),
  token: attribute('string', { writeOnly: true }),
  tags: attribute(['map', 'string']),
  tags_all: attribute(['map', 'string'], { computed: true }),
  groups: attribute(['set', 'string']),
  manifest: attribute('dynamic'),
  disk: block({ kind: 'list', single: true, item: object({ gb: attribute('number'), id }) }),
  nic: block({ kind: 'list', item: object({ subnet: attribute('string'), id }) }),
  rule: block({ kind: 'set', item: rule }),
  route: block({ kind: 'map', item: rule }),
  limits: block(object({ cpu: attribute('number') }), { form: 'group' }),
  owner: block(object({ name: attribute('string'), id }), { form: 'nested', computed: true }),
});
