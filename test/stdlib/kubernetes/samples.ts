import type { TypeSample } from '../../../src/testing/index.js';

export const podOf = (app: string, container: object = {}, spec: object = {}) => ({
  metadata: { labels: { app } },
  spec: { containers: [{ name: 'main', image: 'web:1', ...container }], ...spec },
});

export const workload = (app: string, container?: object, more: object = {}) => ({
  selector: { matchLabels: { app } },
  template: podOf(app, container),
  ...more,
});

export function definitionOf(kind: string, fields: object, scope = 'Namespaced', versions = ['v1']) {
  const plural = `${kind.toLowerCase()}s`;
  const openAPIV3Schema = { type: 'object', properties: { spec: { type: 'object', properties: fields } } };
  return {
    metadata: { name: `${plural}.example.com` },
    spec: {
      group: 'example.com',
      scope,
      names: { kind, plural },
      versions: versions.map((name, at) => ({ name, served: true, storage: at === 0, schema: { openAPIV3Schema } })),
    },
  };
}

const annotations = { 'drystone-wait': 'false' };
const metadata = { name: 'sample' };
const unchanged = ['apiVersion', 'kind'];
const labelled = { set: { metadata: { ...metadata, labels: { tier: 'web' } } }, action: 'update' } as const;
const requests = (cpu: unknown, memory: string) => ({ resources: { requests: { cpu, memory } } });
const port = (more: object) => ({
  ports: [{ port: 53 }, { port: 53, protocol: 'UDP', name: 'udp', ...more }].map((one) => ({ name: 'tcp', ...one })),
});

export const SAMPLES: TypeSample[] = [
  {
    type: 'core/v1:ConfigMap',
    inputs: { metadata, data: { a: '1', empty: '' } },
    unchanged,
    changes: [
      { set: { data: { b: '2' }, binaryData: { c: 'AAE=' } }, action: 'update' },
      { name: 'its name', set: { metadata: { name: 'other' } }, action: 'replace' },
      { set: { immutable: true }, action: 'update', back: 'replace' },
    ],
  },
  {
    type: 'core/v1:Secret',
    inputs: { metadata, stringData: { password: 'pässword' } },
    unchanged: [...unchanged, 'immutable'],
    changes: [
      { set: { stringData: { other: 'x' }, data: { key: 'AAEC\nAw==\n' } }, action: 'update' },
      { set: { type: 'example.com/own' }, action: 'replace' },
      labelled,
    ],
  },
  {
    type: 'apps/v1:Deployment',
    inputs: { metadata: { ...metadata, annotations }, spec: workload('a', requests(0.5, '1.5Gi'), { strategy: {} }) },
    unchanged: [...unchanged, 'metadata'],
    changes: [
      {
        name: 'a container',
        set: {
          spec: workload('a', {
            env: [{ name: 'A', value: '' }],
            args: [],
            stdin: false,
            ports: [{ containerPort: 80 }],
          }),
        },
        action: 'update',
      },
      {
        name: 'a quantity',
        set: { spec: workload('a', requests('500m', '1536Mi'), { strategy: {} }) },
        action: 'none',
      },
      { name: 'its selector', set: { spec: workload('b') }, action: 'replace' },
    ],
  },
  {
    type: 'core/v1:Service',
    inputs: { metadata, spec: port({}) },
    unchanged: [...unchanged, 'metadata'],
    changes: [
      { name: 'one of two ports with one number', set: { spec: port({ targetPort: 'dns' }) }, action: 'update' },
    ],
  },
  {
    type: 'rbac.authorization.k8s.io/v1:ClusterRoleBinding',
    inputs: {
      metadata,
      roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'view' },
      subjects: [{ kind: 'User', name: 'a' }],
    },
    unchanged: [...unchanged, 'metadata'],
    changes: [
      {
        set: {
          subjects: [
            { kind: 'User', name: 'a' },
            { kind: 'Group', name: 'b' },
          ],
        },
        action: 'update',
      },
      {
        set: { roleRef: { apiGroup: 'rbac.authorization.k8s.io', kind: 'ClusterRole', name: 'edit' } },
        action: 'replace',
      },
    ],
  },
  {
    type: 'example.com/v1:Sample',
    inputs: { metadata, spec: { size: 1 } },
    unchanged,
    changes: [{ set: { spec: { size: 2, tags: ['a'] } }, action: 'update' }, labelled],
  },
];

export const SAMPLE_DEFINITION = definitionOf('Sample', {
  size: { type: 'integer' },
  mode: { type: 'string', default: 'plain' },
  tags: { type: 'array', items: { type: 'string' } },
});
