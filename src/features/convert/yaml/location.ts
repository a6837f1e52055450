/** Writes out the location that Pulumi would fill in for a resource in Azure. */
import { Failure } from '../../../core/diagnostic.js';
import { AZURE_LOCATION_KEY, locationRuleOf } from '../../../pulumi/names/index.js';
import { packageNameOf, type OpenedType } from '../packages.js';
import { explicitProvider } from './options.js';
import { fieldIn, fieldsIn, literal, type Expr } from './parse-value.js';
import type { Declared } from './scope.js';
import type { Writer } from './writer.js';

function locationOf(writer: Writer, declared: Declared, type: OpenedType, properties: Expr): Expr | undefined {
  const { scope, parts } = writer;
  const { token, body } = declared;
  const rule = locationRuleOf(token, type.schema);
  if (!rule || fieldIn(properties, 'location')) return undefined;
  const span = { ...properties.span, start: properties.span.end };
  if (type.mapped.type === rule.groupType) {
    const isSet = !rule.hasSetting && parts.config.find(AZURE_LOCATION_KEY);
    return isSet ? { kind: 'reference', name: AZURE_LOCATION_KEY, path: [], span } : undefined;
  }

  const provider = explicitProvider(scope, { token, options: fieldIn(body, 'options')?.value });
  const setting = provider
    ? fieldIn(fieldIn(provider.body, 'properties')?.value, 'location')
    : parts.config.settings.get(packageNameOf(token))?.get('location');
  const given = fieldIn(properties, 'resourceGroupName')?.value;
  if (!given || (rule.hasSetting && setting)) return undefined;

  const group = scope.resolve(given);
  const target = scope.targetOf(group);
  const opened = target && writer.types.get(`${target.kind} ${target.token}`);
  if (group.kind === 'reference' && opened && !(opened instanceof Failure) && opened.mapped.type === rule.groupType)
    return { ...group, path: ['location'], span };
  const inputs: Expr = { kind: 'mapping', fields: [{ key: literal(rule.nameInput, span), value: given }], span };
  const fields = fieldsIn(fieldIn(body, 'options')?.value).filter(
    ({ key }) => key.kind === 'literal' && key.value === 'provider',
  );
  return {
    kind: 'invoke',
    token: rule.reader,
    inputs,
    options: { kind: 'mapping', fields, span },
    result: ['location'],
    span,
  };
}

export function withLocation(
  writer: Writer,
  declared: Declared,
  type: OpenedType,
  given: Expr | undefined,
): Expr | undefined {
  const { keySpan } = declared.entry;
  const properties: Expr = given ? writer.scope.resolve(given) : { kind: 'mapping', fields: [], span: keySpan };
  const value = properties.kind === 'mapping' ? locationOf(writer, declared, type, properties) : undefined;
  if (!value) return given;
  return {
    kind: 'mapping',
    span: properties.span,
    fields: [...fieldsIn(properties), { key: literal('location', value.span), value }],
  };
}
