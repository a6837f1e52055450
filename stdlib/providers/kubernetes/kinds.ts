/** The names of kinds, and what is known of the standard ones without a cluster. */
import { readSpec } from '../../specs/read-spec.js';

export interface Kind {
  /** `core` for the group that has no name. */
  readonly group: string;
  readonly version: string;
  readonly kind: string;
}

/** How a cluster serves a kind. */
export interface Serving {
  readonly plural: string;
  readonly namespaced: boolean;
}

export interface StandardKind extends Serving {
  readonly schema: string;
  readonly description: string;
}

export const NAMESPACE = 'core/Namespace';
export const DEFINITION = 'apiextensions.k8s.io/CustomResourceDefinition';
export const SECRET = 'core/Secret';
export const JOB = 'batch/Job';

/** The kinds that run pods. */
export const WORKLOADS: readonly string[] = [
  'apps/Deployment',
  'apps/StatefulSet',
  'apps/DaemonSet',
  'apps/ReplicaSet',
  'batch/CronJob',
  JOB,
  'core/Pod',
  'core/ReplicationController',
];

/** Fields that cannot change, for when no cluster can be asked: in a sandbox, and while a value is not known. */
export const IMMUTABLE: Readonly<Record<string, readonly string[]>> = {
  'apps/Deployment': ['spec.selector'],
  'apps/DaemonSet': ['spec.selector'],
  'apps/ReplicaSet': ['spec.selector'],
  'apps/StatefulSet': ['spec.selector', 'spec.serviceName', 'spec.volumeClaimTemplates', 'spec.podManagementPolicy'],
  [JOB]: ['spec.selector', 'spec.template', 'spec.completions', 'spec.completionMode'],
  [SECRET]: ['type'],
  [DEFINITION]: ['spec.scope', 'spec.names.kind'],
  'core/Service': ['spec.clusterIP'],
  'core/PersistentVolumeClaim': ['spec.accessModes', 'spec.storageClassName', 'spec.volumeMode', 'spec.selector'],
  'rbac.authorization.k8s.io/RoleBinding': ['roleRef'],
  'rbac.authorization.k8s.io/ClusterRoleBinding': ['roleRef'],
  'scheduling.k8s.io/PriorityClass': ['value', 'preemptionPolicy'],
  'storage.k8s.io/StorageClass': ['provisioner', 'parameters', 'reclaimPolicy', 'volumeBindingMode'],
};

/** By type name, such as `apps/v1:Deployment`. */
export const standardKinds = (): Readonly<Record<string, StandardKind>> => readSpec('kubernetes', 'index');

export function parseKind(type: string): Kind | undefined {
  const [, group, version, kind] = /^([a-z\d][a-z\d.-]*)\/([a-z][a-z\d-]*):([A-Za-z][A-Za-z\d-]*)$/.exec(type) ?? [];
  return group && version && kind ? { group, version, kind } : undefined;
}

export const typeOf = ({ group, version, kind }: Kind): string => `${group}/${version}:${kind}`;

/** The same for every version of a kind, such as `apps/Deployment`. */
export const groupKind = ({ group, kind }: Omit<Kind, 'version'>): string => `${group}/${kind}`;

export const apiVersionOf = ({ group, version }: Kind): string => (group === 'core' ? version : `${group}/${version}`);

export const isStandardGroup = (group: string): boolean =>
  Object.keys(standardKinds()).some((type) => type.startsWith(`${group}/`));

/** The plural that a definition has by convention. */
export function usualPlural(kind: string): string {
  const name = kind.toLowerCase();
  return /(?:s|x|ch|sh)$/.test(name) ? `${name}es` : `${name.replace(/(?<=[^aeiou])y$/, 'ie')}s`;
}
