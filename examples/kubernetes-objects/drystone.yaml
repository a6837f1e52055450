name: shop
description: An application on Kubernetes, beside a folder of plain manifests

config:
  image: { default: 'nginx:1.27' }
  replicas: { type: integer, default: 2 }
  app: { default: web, description: The label by which the Deployment finds its pods }

variables:
  labels: { app: '${config.app}' }

resources:
  space:
    type: kubernetes:core/v1:Namespace
    properties:
      metadata: { name: 'shop-${stack}' }

  session-key:
    type: random:Password
    properties: { length: 32 }

  keys:
    type: kubernetes:core/v1:Secret
    properties:
      metadata: { name: web, namespace: '${space.metadata.name}' }
      stringData:
        SESSION_KEY: ${session-key.result}

  server:
    type: kubernetes:apps/v1:Deployment
    properties:
      metadata: { name: web, namespace: '${space.metadata.name}' }
      spec:
        replicas: ${config.replicas}
        selector:
          matchLabels: ${labels}
        template:
          metadata:
            labels: ${labels}
          spec:
            containers:
              - name: web
                image: ${config.image}
                ports: [{ containerPort: 80 }]
                resources:
                  requests: { cpu: 0.1, memory: 64Mi }
                envFrom:
                  - secretRef: { name: '${keys.metadata.name}' }

  service:
    type: kubernetes:core/v1:Service
    properties:
      metadata: { name: web, namespace: '${space.metadata.name}' }
      spec:
        selector: ${labels}
        ports: [{ port: 80 }]

  backups:
    type: std:KubernetesManifests
    properties:
      folder: manifests
      namespace: ${space.metadata.name}

outputs:
  address: ${service.spec.clusterIP}
