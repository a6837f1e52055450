import { isIPv4 } from 'node:net';
import type { NetworkRuleSet } from '@azure/arm-storage';
import type { Declaration, Infer } from '../../../../src/plugin/index.js';
import type { Report } from '../define.js';

const EXCEPTIONS = ['AzureServices', 'Logging', 'Metrics'] as const;

/** Azure refuses a range of one address, and wants the address alone. */
function ruleFor(address: string): string {
  return address.replace(/\/32$/, '');
}

export const NETWORK_RULES_INPUT = {
  optional: true,
  description: 'A firewall: only the networks listed here can reach the data. By default, every network can.',
  fields: {
    ipAddresses: {
      items: { type: 'string', canonical: ruleFor },
      default: [],
      max: 400,
      unordered: true,
      description: 'Public IPv4 addresses and ranges to allow, such as 203.0.113.7 or 203.0.113.0/24.',
    },
    subnets: {
      items: { type: 'string', canonical: (id: string): string => id.toLowerCase() },
      default: [],
      max: 400,
      unordered: true,
      description: 'The IDs of the virtual network subnets to allow.',
    },
    exceptions: {
      items: { type: 'string', allowed: EXCEPTIONS },
      default: ['AzureServices'],
      unordered: true,
      description: "The traffic that bypasses the firewall: Azure's trusted services, and reads of logs and metrics.",
    },
    defaultAction: {
      type: 'string',
      default: 'Deny',
      allowed: ['Deny', 'Allow'],
      description: 'The action for traffic that matches no rule. Allow turns the firewall off but keeps its rules.',
    },
  },
} as const satisfies Declaration;

export type NetworkRules = Infer<typeof NETWORK_RULES_INPUT>;

/** What Azure gives an account that has no firewall. */
export const OPEN_NETWORK: NetworkRules = {
  ipAddresses: [],
  subnets: [],
  exceptions: ['AzureServices'],
  defaultAction: 'Allow',
};

const SUBNET_ID =
  /^\/subscriptions\/[^/]+\/resourceGroups\/[^/]+\/providers\/Microsoft\.Network\/virtualNetworks\/[^/]+\/subnets\/[^/]+$/i;

function addressMistake(text: string): { message: string; hint: string } | undefined {
  const [, address = '', bits] = /^([^/]*)(?:\/([12]?\d|3[0-2]))?$/.exec(text) ?? [];
  if (!isIPv4(address)) {
    return {
      message: `"${text}" is not an IPv4 address or range`,
      hint: 'Write it like 203.0.113.7 or 203.0.113.0/24.',
    };
  }
  if (/^(10|192\.168|172\.(1[6-9]|2\d|3[01]))\./.test(address)) {
    return {
      message: `"${text}" is a private address, which Azure's firewall never sees`,
      hint: 'Give your public address, or list a virtual network under "subnets".',
    };
  }
  if (bits !== '31') return undefined;
  return { message: 'Azure does not accept a range that ends in /31', hint: 'List its two addresses separately.' };
}

function checkRepeats(field: string, items: readonly string[], report: Report): void {
  const seen = new Set<string>();
  items.forEach((item, index) => {
    const path = ['networkRules', field, index];
    if (seen.has(item.toLowerCase())) report({ path, message: `"${item}" is listed twice`, hint: 'Remove one.' });
    seen.add(item.toLowerCase());
  });
}

export function checkNetworkRules(rules: NetworkRules, report: Report): void {
  checkRepeats('exceptions', rules.exceptions, report);
  rules.ipAddresses.forEach((address, index) => {
    const mistake = addressMistake(address);
    if (mistake) report({ path: ['networkRules', 'ipAddresses', index], ...mistake });
  });
  checkRepeats('ipAddresses', rules.ipAddresses.map(ruleFor), report);
  rules.subnets.forEach((id, index) => {
    if (SUBNET_ID.test(id)) return;
    report({
      path: ['networkRules', 'subnets', index],
      message: `"${id}" is not the id of a subnet`,
      hint: 'It looks like /subscriptions/.../resourceGroups/.../providers/Microsoft.Network/virtualNetworks/.../subnets/...',
    });
  });
  checkRepeats('subnets', rules.subnets, report);
}

function changeList<T extends string>(real: readonly T[], before: readonly T[], after: readonly T[]): T[] {
  const lacks = (list: readonly T[], item: T): boolean =>
    !list.some((other) => ruleFor(other).toLowerCase() === ruleFor(item).toLowerCase());
  const kept = real.filter((item) => lacks(before, item) || !lacks(after, item));
  return [...kept, ...after.filter((item) => lacks(before, item) && lacks(kept, item))];
}

/** Makes only the planned changes to the real rules, and keeps the rest. */
export function changeRules(
  real: NetworkRules,
  before: NetworkRules = OPEN_NETWORK,
  after: NetworkRules = OPEN_NETWORK,
): NetworkRules {
  return {
    ipAddresses: changeList(real.ipAddresses, before.ipAddresses, after.ipAddresses),
    subnets: changeList(real.subnets, before.subnets, after.subnets),
    exceptions: changeList(real.exceptions, before.exceptions, after.exceptions),
    defaultAction: (before.defaultAction === after.defaultAction ? real : after).defaultAction,
  };
}

/** The kinds of rule that have no property here, such as Microsoft Defender's, are carried over from `current`. */
export function toRuleSet(rules: NetworkRules, current?: NetworkRuleSet): NetworkRuleSet {
  return {
    ...current,
    defaultAction: rules.defaultAction,
    bypass: rules.exceptions.join(', ') || 'None',
    ipRules: rules.ipAddresses.map((address) => ({ iPAddressOrRange: ruleFor(address), action: 'Allow' })),
    virtualNetworkRules: rules.subnets.map((id) => ({ virtualNetworkResourceId: id, action: 'Allow' })),
  };
}

export function fromRuleSet(ruleSet: NetworkRuleSet | undefined): NetworkRules {
  if (!ruleSet) return OPEN_NETWORK;
  const bypass = (ruleSet.bypass ?? 'AzureServices').toLowerCase();
  return {
    ipAddresses: (ruleSet.ipRules ?? []).map((rule) => rule.iPAddressOrRange),
    subnets: (ruleSet.virtualNetworkRules ?? []).map((rule) => rule.virtualNetworkResourceId),
    exceptions: EXCEPTIONS.filter((name) => bypass.includes(name.toLowerCase())),
    defaultAction: ruleSet.defaultAction,
  };
}
