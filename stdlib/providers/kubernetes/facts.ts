/** What the engine's guards need to know of an object. */
import type { ReplaceCause } from '../../../src/plugin/index.js';
import { claimOf } from './claim.js';
import { DEFINITION, groupKind, isStandardGroup, NAMESPACE, SECRET, usualPlural } from './kinds.js';
import type { Kind, Serving } from './kinds.js';
import { at, listAt, textAt, type KubeObject } from './object.js';

/** `plural` and `namespaced` are missing for a kind that neither the shipped data nor the cluster has yet. */
export type KnownKind = Kind & Partial<Serving>;

const DATA_KINDS = [
  NAMESPACE,
  DEFINITION,
  'core/PersistentVolume',
  'core/PersistentVolumeClaim',
  'snapshot.storage.k8s.io/VolumeSnapshot',
  'snapshot.storage.k8s.io/VolumeSnapshotContent',
];
const STATEFUL_SET = 'apps/StatefulSet';

export function namespaceOf({ namespaced }: Partial<Serving>, { metadata }: KubeObject): string | undefined {
  return namespaced === false ? undefined : (metadata.namespace ?? (namespaced ? 'default' : undefined));
}

/** `NAMESPACE/NAME`, or `NAME` for a kind that is in no namespace. */
export function idOf(kind: Partial<Serving>, object: KubeObject): string {
  return [namespaceOf(kind, object) ?? [], object.metadata.name].flat().join('/');
}

export function parentsOf(kind: KnownKind, inputs: KubeObject): string[] {
  const { group, plural = usualPlural(kind.kind) } = kind;
  const namespace = namespaceOf(kind, inputs);
  const definition = claimOf('apiextensions.k8s.io', 'CustomResourceDefinition', undefined, `${plural}.${group}`);
  return [
    ...(namespace === undefined ? [] : [claimOf('core', 'Namespace', undefined, namespace)]),
    ...(isStandardGroup(group) ? [] : [definition]),
  ];
}

const deletesClaims = (inputs: KubeObject, when: 'whenDeleted' | 'whenScaled'): boolean =>
  textAt(inputs, 'spec', 'persistentVolumeClaimRetentionPolicy', when) === 'Delete' &&
  listAt(inputs, 'spec', 'volumeClaimTemplates').length > 0;

export function holdsData(kind: Kind, inputs: KubeObject): boolean | 'unknown' {
  const name = groupKind(kind);
  if (DATA_KINDS.includes(name)) return true;
  if (name === STATEFUL_SET) return deletesClaims(inputs, 'whenDeleted');
  // A Secret that the program leaves empty is filled by something else.
  if (name === SECRET) return !('data' in inputs || 'stringData' in inputs) && 'unknown';
  return !isStandardGroup(kind.group) && 'unknown';
}

export function destroysData(kind: Kind, inputs: KubeObject, before: KubeObject): ReplaceCause[] {
  const name = groupKind(kind);
  if (name === STATEFUL_SET && deletesClaims(inputs, 'whenScaled')) {
    const replicas = (object: KubeObject): number => Number(at(object, 'spec', 'replicas') ?? 1);
    const reason = 'deletes the volumes of the pods that are scaled away';
    if (replicas(inputs) < replicas(before)) return [{ path: ['spec', 'replicas'], reason }];
    if (!deletesClaims(before, 'whenScaled'))
      return [{ path: ['spec', 'persistentVolumeClaimRetentionPolicy'], reason }];
  }
  const path = ['spec', 'persistentVolumeReclaimPolicy'];
  const wipes = (object: KubeObject): boolean => (textAt(object, ...path) ?? 'Retain') !== 'Retain';
  const startsWiping = name === 'core/PersistentVolume' && wipes(inputs) && !wipes(before);
  return startsWiping ? [{ path, reason: 'deletes the volume’s data once no claim has it' }] : [];
}
