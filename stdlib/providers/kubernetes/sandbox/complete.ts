/** Invents what a cluster would add to an object. */
import type { Json, JsonObject } from '../../../../src/plugin/index.js';
import { DEFINITION, JOB, NAMESPACE, SECRET } from '../kinds.js';
import { at, listAt, numberAt, objectAt, withAt, type KubeObject } from '../object.js';

const conditions = (type: string): JsonObject => ({ conditions: [{ type, status: 'True' }] });

function statusOf(kind: string, object: KubeObject, serial: number): JsonObject | undefined {
  const observedGeneration = numberAt(object, 'metadata', 'generation');
  const replicas = at(object, 'spec', 'replicas') ?? 1;
  const loadBalancer = { ingress: [{ ip: `192.0.2.${(serial % 254) + 1}`, hostname: `lb-${serial}.sandbox.invalid` }] };
  switch (kind) {
    case 'apps/Deployment':
    case 'apps/StatefulSet':
    case 'apps/ReplicaSet':
      return {
        observedGeneration,
        replicas,
        updatedReplicas: replicas,
        readyReplicas: replicas,
        availableReplicas: replicas,
      };
    case 'apps/DaemonSet':
      return { observedGeneration, desiredNumberScheduled: 1, updatedNumberScheduled: 1, numberAvailable: 1 };
    case JOB:
      return { succeeded: 1, ...conditions('Complete') };
    case 'core/Pod':
      return { phase: 'Running', podIP: `10.244.0.${(serial % 254) + 1}`, ...conditions('Ready') };
    case 'core/Service':
      return { loadBalancer: at(object, 'spec', 'type') === 'LoadBalancer' ? loadBalancer : {} };
    case 'networking.k8s.io/Ingress':
      return { loadBalancer };
    case 'core/PersistentVolumeClaim':
      return { phase: 'Bound' };
    case NAMESPACE:
      return { phase: 'Active' };
    case DEFINITION:
      return conditions('Established');
    default:
      return undefined;
  }
}

function serviceSpec(spec: JsonObject, old: Json | undefined, serial: number): JsonObject {
  const type = spec['type'] ?? 'ClusterIP';
  const clusterIP = spec['clusterIP'] || at(old, 'spec', 'clusterIP') || `10.96.${serial >> 8}.${serial & 255}`;
  const ports = listAt(spec, 'ports').map((port, index) => ({
    protocol: 'TCP',
    targetPort: numberAt(port, 'port'),
    ...(type !== 'ClusterIP' && { nodePort: 30_000 + ((serial * 10 + index) % 2768) }),
    ...objectAt(port),
  }));
  return { clusterIPs: [clusterIP], ipFamilies: ['IPv4'], ...spec, type, clusterIP, ports };
}

/** `count` numbers the object if it is new. */
export function complete(kind: string, sent: KubeObject, old: Json | undefined, count: number): KubeObject {
  const uid = at(old, 'metadata', 'uid') ?? `00000000-0000-4000-8000-${String(count).padStart(12, '0')}`;
  const serial = Number((uid as string).slice(-12));
  const creationTimestamp = at(old, 'metadata', 'creationTimestamp') ?? new Date().toISOString().replace(/\.\d+/, '');
  const generation = numberAt(old, 'metadata', 'generation') + 1;
  let object = withAt(sent, ['metadata'], { ...objectAt(sent, 'metadata'), uid, creationTimestamp, generation });
  const spec = objectAt(sent, 'spec');
  if (kind === 'core/Service') object = { ...object, spec: serviceSpec(spec, old, serial) };
  if (kind === SECRET) object = { type: 'Opaque', ...object };
  if (kind === 'core/PersistentVolumeClaim')
    object = { ...object, spec: { volumeMode: 'Filesystem', volumeName: `pvc-${uid as string}`, ...spec } };
  return withAt(object, ['status'], statusOf(kind, object, serial));
}
