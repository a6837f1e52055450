import type { Place } from '../../../src/plugin/index.js';

export interface Partition {
  readonly name: string;
  readonly domain: string;
}

const PARTITIONS: readonly (readonly [regionPrefix: string, Partition])[] = [
  ['cn-', { name: 'aws-cn', domain: 'amazonaws.com.cn' }],
  ['us-gov-', { name: 'aws-us-gov', domain: 'amazonaws.com' }],
  ['eusc-', { name: 'aws-eusc', domain: 'amazonaws.eu' }],
  ['us-iso-', { name: 'aws-iso', domain: 'c2s.ic.gov' }],
  ['us-isob-', { name: 'aws-iso-b', domain: 'sc2s.sgov.gov' }],
  ['eu-isoe-', { name: 'aws-iso-e', domain: 'cloud.adc-e.uk' }],
  ['us-isof-', { name: 'aws-iso-f', domain: 'csp.hci.ic.gov' }],
];

/** The partition that a region belongs to, such as China or GovCloud. */
export function partitionOf(region = ''): Partition {
  return PARTITIONS.find(([prefix]) => region.startsWith(prefix))?.[1] ?? { name: 'aws', domain: 'amazonaws.com' };
}

/** The Amazon Resource Name of something in a place. Those of S3 name neither region nor account. */
export function arnOf(place: Place, service: string, resource: string): string {
  const location = service === 's3' ? ':' : `${place.region}:${place.account}`;
  return `arn:${partitionOf(place.region).name}:${service}:${location}:${resource}`;
}
