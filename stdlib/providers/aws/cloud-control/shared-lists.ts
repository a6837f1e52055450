/** Lists to which resources of other types add items. A program answers only for the items that it has set. */
import type { Json, JsonObject } from '../../../../src/plugin/index.js';
import { fingerprint, same } from '../fingerprint.js';
import { mapFields } from './compare.js';
import { fieldOf, isList } from './documents.js';
import { SHARED_LISTS } from './facts.js';
import { isObject } from '../../is-object.js';

const PROTOCOLS: Readonly<Record<string, string>> = { 1: 'icmp', 6: 'tcp', 17: 'udp', 58: 'icmpv6' };
const PEER = /^(CidrIp(v6)?|\w+(GroupId|PrefixListId))$/;

/** What tells an item from the others: a policy's name, or a rule's protocol, ports and peer. */
function keyOf(item: Json): string {
  if (!isObject(item)) return fingerprint(item);
  const { PolicyName, IpProtocol, FromPort = -1, ToPort = -1 } = item;
  if (typeof IpProtocol !== 'string') return fingerprint(PolicyName ?? item);
  const protocol = PROTOCOLS[IpProtocol] ?? IpProtocol.toLowerCase();
  const peer = mapFields(item, (value, name) => (PEER.test(name) ? value : undefined));
  return fingerprint([protocol, protocol === '-1' ? [] : [FromPort, ToPort], peer]);
}

const itemsOf = (model: JsonObject, name: string): readonly Json[] => {
  const list = fieldOf(model, name);
  return isList(list) ? list : [];
};

/** AWS gives these to a group that has no outbound rules. Kept, they would defeat the rules that the program sets. */
const DEFAULT_EGRESS: readonly Json[] = [
  { IpProtocol: '-1', CidrIp: '0.0.0.0/0' },
  { IpProtocol: '-1', CidrIpv6: '::/0' },
];

function foreignItems(name: string, real: JsonObject, programs: readonly JsonObject[]): Json[] {
  const defaults = name === 'SecurityGroupEgress' ? DEFAULT_EGRESS : [];
  const set = programs.flatMap((inputs) => itemsOf(inputs, name));
  const own = new Set([...defaults, ...set].map(keyOf));
  return itemsOf(real, name).filter((item) => !own.has(keyOf(item)) && !isNamedIn(set, item));
}

/**
 * The model without the items that neither `sent` nor `other` sets. If an item of `sent` is missing, the list stays
 * whole, since a foreign item may be that one after an edit.
 */
export function withoutForeign(type: string, real: JsonObject, sent: JsonObject, other: JsonObject = {}): JsonObject {
  return mapFields(real, (list, name) => {
    if (!SHARED_LISTS[type]?.includes(name) || !isList(list) || !isList(sent[name])) return list;
    const present = new Set(list.map(keyOf));
    if (!itemsOf(sent, name).every((item) => present.has(keyOf(item)))) return list;
    const foreign = foreignItems(name, real, [sent, other]);
    return list.filter((item) => !foreign.includes(item));
  });
}

/** AWS reports a peer that was given by name under its id, so such a rule is known only by its protocol and ports. */
function isNamedIn(rules: readonly Json[], item: Json): boolean {
  const id = fieldOf(item, 'SourceSecurityGroupId');
  const isByName = (rule: Json): rule is JsonObject => fieldOf(rule, 'SourceSecurityGroupName') !== undefined;
  return (
    id !== undefined &&
    rules.filter(isByName).some((rule) => keyOf({ SourceSecurityGroupId: id, ...rule }) === keyOf(item))
  );
}

/** A handler replaces a list in full, so a list that changes has to take the foreign items along. */
export function withForeign(type: string, real: JsonObject, before: JsonObject, wanted: JsonObject): JsonObject {
  const lists = (SHARED_LISTS[type] ?? []).flatMap((name) => {
    const foreign = same(before[name], wanted[name]) ? [] : foreignItems(name, real, [before, wanted]);
    return foreign.length > 0 ? [[name, [...itemsOf(wanted, name), ...foreign]] as const] : [];
  });
  return { ...wanted, ...Object.fromEntries(lists) };
}
