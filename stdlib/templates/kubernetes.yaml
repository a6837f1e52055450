name: project
description: An app on Kubernetes

config:
  kubeconfig: { default: ~/.kube/config, description: The file that says how to reach the cluster }
  context: { type: string, optional: true, description: "The cluster, as kubectl names it. If left out, it is the current one" }
  image: { default: "nginxinc/nginx-unprivileged:1.28", description: The image to run }

providers:
  kubernetes:
    source: terraform:hashicorp/kubernetes
    config:
      config_path: ${config.kubeconfig}
      config_context: ${config.context ?? null}

resources:
  # Each stack has a namespace of its own, so that several can share a cluster.
  namespace:
    type: kubernetes_namespace_v1
    properties:
      metadata:
        name: ${$replace($lowercase(project & '-' & stack), /[^a-z0-9]+/, '-')}
    options:
      protect: ${stack = 'prod'}

  # To see every property: drystone explain std:KubernetesApp
  web:
    type: std:KubernetesApp
    properties:
      namespace: ${namespace.metadata.name}
      image: ${config.image}
      port: 8080
      # domain: app.example.com # Adds an ingress. The cluster needs an ingress controller.
      # certificateIssuer: letsencrypt # Serves HTTPS. The cluster needs cert-manager.

outputs:
  url: ${web.url}
