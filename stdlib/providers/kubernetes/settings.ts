import type { InferFields } from '../../../src/plugin/index.js';

export const settings = {
  context: {
    type: 'string',
    optional: true,
    min: 1,
    description: 'The context of the kubeconfig to use. Defaults to its current context.',
  },
  kubeconfigFile: {
    type: 'string',
    optional: true,
    min: 1,
    description: 'The path of a kubeconfig. Defaults to KUBECONFIG, then ~/.kube/config, then the pod’s own account.',
  },
  kubeconfig: {
    type: 'string',
    optional: true,
    secret: true,
    description: 'A kubeconfig as text, such as an output of the resource that makes the cluster.',
  },
  namespace: {
    type: 'string',
    optional: true,
    min: 1,
    description: 'The namespace of objects that name none. Defaults to "default", whatever the context says.',
  },
  defaultLabels: {
    values: 'string',
    optional: true,
    description: 'Labels for every object, but not for the pods inside it. An object’s own labels override them.',
  },
} as const;

export type Settings = InferFields<typeof settings>;
