/** Whether a firewall rule of one of the three clouds lets everyone reach more than a web server. */
import type { PolicyResource } from '../../src/plugin/index.js';

type Rule = PolicyResource['properties'];

const listOf = (...values: Rule[string][]): Rule[string][] => values.flatMap((value) => value ?? []);
const isWorld = (source: string): boolean => /^(\*|internet|any|0\.0\.0\.0)$|\/[0-7]$/i.test(source);
const isPing = (protocol: unknown): boolean => /^(icmp(v6)?|1|58)$/i.test(String(protocol));
const isWeb = (ports: unknown): boolean => /^(80|443)(-\1)?$/.test(String(ports));

export function opensAwsPorts(rule: Rule): boolean {
  if (rule.type === 'egress') return false;
  const protocol = rule.protocol ?? rule.ip_protocol;
  // With any other protocol, such as -1 for all, the ports are ignored.
  const hasPorts = /^(tcp|udp|6|17)$/i.test(protocol);
  if (isPing(protocol) || (hasPorts && isWeb(`${rule.from_port}-${rule.to_port}`))) return false;
  return listOf(rule.cidr_blocks, rule.ipv6_cidr_blocks, rule.cidr_ipv4, rule.cidr_ipv6).some(isWorld);
}

export function opensAzurePorts(rule: Rule): boolean {
  if (!/^allow$/i.test(rule.access) || !/^inbound$/i.test(rule.direction) || isPing(rule.protocol)) return false;
  if (listOf(rule.destination_port_range || null, rule.destination_port_ranges).every(isWeb)) return false;
  return listOf(rule.source_address_prefix, rule.source_address_prefixes).some(isWorld);
}

export function opensGooglePorts(rule: Rule): boolean {
  if (rule.direction === 'EGRESS' || rule.disabled) return false;
  const isHarmless = ({ protocol, ports }: Rule): boolean =>
    isPing(protocol) || (listOf(ports).length > 0 && listOf(ports).every(isWeb));
  return !listOf(rule.allow).every(isHarmless) && listOf(rule.source_ranges).some(isWorld);
}
