name: web
description: A small application on Kubernetes

config:
  kubeconfig: { default: ~/.kube/config }
  namespace: { default: default }
  app: { default: web, description: The name of the application's objects }
  image: { default: 'nginx:1.27' }
  replicas: { type: integer, default: 2 }
  greeting: { default: Hello }
  wait: { default: true, description: Wait until the new pods run }

variables:
  labels: { app: '${config.app}' }

providers:
  kubernetes:
    source: terraform:hashicorp/kubernetes
    version: ~> 3.1
    config:
      config_path: ${config.kubeconfig}

resources:
  settings:
    type: kubernetes_config_map_v1
    properties:
      metadata: { name: '${config.app}', namespace: '${config.namespace}' }
      data:
        GREETING: ${config.greeting}
        WORKERS: 4

  session-key:
    type: random:Password
    properties: { length: 32 }

  keys:
    type: kubernetes_secret_v1
    properties:
      metadata: { name: '${config.app}', namespace: '${config.namespace}' }
      data:
        SESSION_KEY: ${session-key.result}

  server:
    type: kubernetes_deployment_v1
    properties:
      metadata: { name: '${config.app}', namespace: '${config.namespace}' }
      wait_for_rollout: ${config.wait}
      spec:
        replicas: ${config.replicas}
        selector:
          match_labels: ${labels}
        template:
          metadata:
            labels: ${labels}
          spec:
            container:
              - name: web
                image: ${config.image}
                port: { container_port: 80 }
                env_from:
                  - config_map_ref: { name: '${settings.metadata.name}' }
                  - secret_ref: { name: '${keys.metadata.name}' }

  # Any kind of object can be given as it would be to kubectl.
  budget:
    type: kubernetes_manifest
    properties:
      manifest:
        apiVersion: policy/v1
        kind: PodDisruptionBudget
        metadata: { name: '${server.metadata.name}', namespace: '${config.namespace}' }
        spec:
          minAvailable: ${config.replicas - 1}
          selector:
            matchLabels: ${labels}

outputs:
  deployment: ${server.id}
  uid: ${server.metadata.uid}
