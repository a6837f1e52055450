/** From `name` with `resourceGroup` or `parent` to a resource's id, and back. */
import { ProviderError, type JsonObject } from '../../../../src/plugin/index.js';
import { nameOf, type Report } from '../define.js';
import { GUID } from '../settings.js';
import { findType, outerType, type ArmType, type Scope } from './catalog.js';
import { hasFixedName, isAlwaysThere, isGroup } from './known-types.js';

export type Address = {
  readonly name?: string;
  readonly resourceGroup?: string;
  readonly parent?: string;
};
export type Inputs = JsonObject &
  Address & {
    readonly location?: string;
    readonly tags?: Readonly<Record<string, string>>;
    readonly forceDestroy?: boolean;
  };

/** As a `parent`, or at the start of one, it stands for the provider's subscription. */
export const OWN_SUBSCRIPTION = 'subscription';
/** It keeps out what a URL would take as a step to another resource. */
export const NAME_PATTERN = '^(?!\\.\\.?$)[^/\\\\\\x00-\\x1f]+$';

export interface ParsedId {
  /** Such as `Microsoft.Network/virtualNetworks/subnets`. */
  readonly type: string;
  readonly name: string;
  /** The id of what it lives in, which is empty for the tenant. */
  readonly outer: string;
}

/** Undefined if it is not the id of a resource, group or subscription. */
export function parseId(id: string): ParsedId | undefined {
  const [start, ...parts] = id.split('/');
  if (start !== '' || parts.length % 2 > 0 || !parts.every((part) => new RegExp(NAME_PATTERN).test(part)))
    return undefined;
  let found: ParsedId | undefined;
  let [path, namespace] = ['', ''];
  for (let index = 0; index < parts.length; index += 2) {
    const [key = '', name = ''] = parts.slice(index);
    if (key.toLowerCase() === 'providers' && !namespace && index + 2 < parts.length) {
      namespace = name;
      continue;
    }
    const isScope = new RegExp(`^(/subscriptions/${GUID}(/resourceGroups/[^/]+)?)$`, 'i').test(
      `${path}/${key}/${name}`,
    );
    if (!namespace && !isScope && !path.toLowerCase().includes('/providers/')) return undefined;
    found = { type: `${namespace || (isScope ? 'Microsoft.Resources' : found?.type)}/${key}`, name, outer: path };
    [path, namespace] = [`/${parts.slice(0, index + 2).join('/')}`, ''];
  }
  return found;
}

export function scopeKind(id: string): Scope {
  const type = parseId(id)?.type.toLowerCase();
  if (type === undefined) return 'tenant';
  if (type === 'microsoft.resources/subscriptions') return 'subscription';
  if (type === 'microsoft.management/managementgroups') return 'managementGroup';
  return isGroup({ name: type }) ? 'resourceGroup' : 'extension';
}

function wholeId(parent: string, subscription: string): string {
  return parent.replace(new RegExp(`^${OWN_SUBSCRIPTION}(?=/|$)`), `/subscriptions/${subscription}`);
}

export function outerId(type: ArmType, { resourceGroup, parent }: Address, subscription: string): string {
  const own = `/subscriptions/${subscription}`;
  if (resourceGroup !== undefined) return `${own}/resourceGroups/${resourceGroup}`;
  if (parent === undefined) return type.usualScope === 'tenant' ? '' : own;
  return wholeId(parent, subscription).replace(/\/$/, '');
}

/** What stands between the id of the outer object and the name. */
export function collectionOf(type: Pick<ArmType, 'name'>): string {
  return outerType(type) || isGroup(type) ? type.name.slice(type.name.lastIndexOf('/')) : `/providers/${type.name}`;
}

export function idOf(type: ArmType, address: Address, subscription: string): string {
  return `${outerId(type, address, subscription)}${collectionOf(type)}/${nameOf(address)}`;
}

export function takesGroup(type: ArmType): boolean {
  return !outerType(type) && type.scopes.includes('resourceGroup');
}

/** The inverse of `idOf`. It throws for the id of another type. */
export function addressOf(type: ArmType, id: string, subscription: string): Address {
  const parsed = parseId(id.replace(/\/$/, ''));
  if (parsed?.type.toLowerCase() !== type.name.toLowerCase()) {
    const names = type.name.replaceAll(/(?<=\/.+?)(?=\/|$)/g, '/NAME');
    const path = isGroup(type) ? '' : `/providers/${names}`;
    throw new ProviderError(`"${id}" is not the id of a ${type.name}`, {
      code: 'invalid-value',
      hint: `An id looks like /subscriptions/${subscription}/resourceGroups/GROUP${path}. The Azure portal shows it under "JSON View".`,
    });
  }
  const { name, outer } = parsed;
  const is = (address: Address): boolean => outerId(type, address, subscription).toLowerCase() === outer.toLowerCase();
  const resourceGroup = parseId(outer)?.name ?? '';
  if (takesGroup(type) && is({ resourceGroup })) return { name, resourceGroup };
  return type.usualScope && is({}) ? { name } : { name, parent: outer || '/' };
}

const SCOPE_FORMS: Readonly<Record<Scope, string>> = {
  resourceGroup: 'a resource group',
  extension: 'the id of another resource',
  subscription: `the word ${OWN_SUBSCRIPTION}`,
  managementGroup: 'the id of a management group',
  tenant: '/ for the tenant',
};

export function describeParent(type: ArmType): string {
  const outer = outerType(type);
  if (outer) return `The ${outer} that it lives in: its id, or a reference to it.`;
  if (type.scopes.join() === 'resourceGroup')
    return "In place of resourceGroup: a group's id, which may be in another subscription.";
  const forms = Object.entries(SCOPE_FORMS).flatMap(([scope, form]) =>
    type.scopes.includes(scope as Scope) ? form : [],
  );
  return `Its scope: ${forms.join(', or ')}.`;
}

function checkOuterResource(outer: string, parent: string, report: Report): void {
  const given = parseId(parent)?.type;
  if (given?.toLowerCase() === outer.toLowerCase()) return;
  const between = findType(outer);
  const skipsOne = between && outerType(between) === given && (hasFixedName(between) || isAlwaysThere(between));
  report({
    path: ['parent'],
    message: `parent must be the id of a ${outer}${given ? `, but it is that of a ${given}` : ''}`,
    hint: skipsOne
      ? `Add the missing part, as in "parent: \${NAME.id}${collectionOf(between)}/default".`
      : 'Refer to that resource, as in "parent: ${NAME}", or give its whole id, which starts with /subscriptions/.',
  });
}

export function checkAddress(type: ArmType, inputs: Address, report: Report): void {
  const [hasGroup, hasParent] = ['resourceGroup', 'parent'].map((key) => Object.keys(inputs).includes(key));
  if (hasGroup && hasParent) {
    report({ path: ['parent'], message: 'both resourceGroup and parent are set', hint: 'Keep one of them.' });
  } else if (!hasGroup && !hasParent && !type.usualScope) {
    const others = type.scopes.length > 1 ? ` Or add "parent:". ${describeParent(type)}` : '';
    const hint = takesGroup(type)
      ? `Add "resourceGroup:" with a group's name, or a reference to it.${others}`
      : `Add "parent:". ${describeParent(type)}`;
    report({
      path: [],
      message: `${type.name} needs the property "${takesGroup(type) ? 'resourceGroup' : 'parent'}"`,
      hint,
    });
  }
  const { parent } = inputs;
  if (parent === undefined) return;
  const [outer, id] = [outerType(type), wholeId(parent, '00000000-0000-0000-0000-000000000000').replace(/\/$/, '')];
  if (outer) return checkOuterResource(outer, id, report);
  const kind = parent === OWN_SUBSCRIPTION ? 'subscription' : scopeKind(id);
  const isId = kind !== 'tenant' || parent === '/';
  // The specifications call every scope that they leave open an extension.
  if (isId && (type.scopes.includes(kind) || type.scopes.includes('extension'))) return;
  report({ path: ['parent'], message: `this cannot be the parent of a ${type.name}`, hint: describeParent(type) });
}
