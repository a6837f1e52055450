description: An app on Kubernetes, with its deployment, service and ingress. Its containers run without root or privileges.

providers:
  kubernetes: { source: terraform:hashicorp/kubernetes, version: "~> 3.1" }

inputs:
  image: { type: string, min: 1, description: The image and its tag. }
  port: { type: integer, default: 8080, min: 1, max: 65535, description: The port on which the container answers HTTP. The service has port 80. }
  name:
    optional: true
    pattern: '^[a-z]([a-z0-9-]{0,61}[a-z0-9])?$'
    message: Give up to 63 small letters, digits and hyphens. Start with a letter, and do not end with a hyphen.
    description: The name of its objects. The default comes from its address, so apps[shop] becomes apps-shop.
  namespace: { default: default, description: A namespace that exists. }
  copies: { type: integer, default: 2, min: 0, description: The number of containers to run. }
  cpus: { type: number, default: 0.1, min: 0.001, description: The processors that are set aside for each container. It may use more. }
  memoryMb: { type: integer, default: 256, min: 8, description: The memory of each container. One that uses more is restarted. }
  healthPath:
    optional: true
    pattern: ^/
    message: A path starts with "/".
    description: A path that answers with success while the container is well. If left out, an open port is enough.
  user:
    type: integer
    optional: true
    min: 0
    description: The user id to run as. If left out, the image must name one by number that is not root. 0 allows root.
  environment: { type: map, values: string, default: {}, description: Environment variables for the app. }
  secrets: { type: map, values: string, default: {}, description: Environment variables whose values are kept in a Secret. }
  domain:
    optional: true
    pattern: '^([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z][a-z0-9-]+$'
    message: Give a name in small letters, such as www.example.com, without https:// or a path.
    description: Adds an ingress for this name. Without one, only the cluster can reach the app.
  ingressClass: { type: string, optional: true, description: "The ingress controller, if it is not the cluster's default." }
  certificateIssuer: { type: string, optional: true, description: "A ClusterIssuer of cert-manager, which gets the domain's certificate." }
  certificateSecret: { type: string, optional: true, description: "A Secret that has the domain's certificate." }
  plainHttp: { type: boolean, default: false, description: Allows a domain without a certificate. }
  waitUntilHealthy: { type: boolean, default: true, description: "Makes a deployment wait for the new containers, and fail if they do not start." }
  labels: { type: map, values: string, default: {}, description: The labels of everything in it. }

variables:
  name: >-
    ${inputs.name ?? ($words := $lowercase($replace(component.address, /([a-z0-9])([A-Z])/, '$1-$2'));
    $replace($replace($words, /[^a-z0-9]+/, '-'), /^-|-$/, ''))}
  selector: { app.kubernetes.io/name: '${name}' }
  labels: ${$merge([inputs.labels, selector])}
  metadata: { name: '${name}', namespace: '${inputs.namespace}', labels: '${labels}' }
  hasDomain: ${$exists(inputs.domain)}
  hasSecrets: ${$count($keys(inputs.secrets)) > 0}
  isRoot: ${(inputs.user ?? -1) = 0}
  certificate: >-
    ${inputs.certificateSecret ?? ($exists(inputs.certificateIssuer) ? name & '-tls' : $not(hasDomain) or inputs.plainHttp ? ''
    : $error('a domain needs "certificateIssuer" or "certificateSecret" for HTTPS. To do without, set "plainHttp: true"'))}
  probe: >-
    ${$exists(inputs.healthPath) ? {'http_get': {'path': inputs.healthPath, 'port': 'http'}} : {'tcp_socket': [{'port': 'http'}]}}

resources:
  secret:
    type: kubernetes_secret_v1
    when: ${hasSecrets}
    properties: { metadata: '${metadata}', data: '${inputs.secrets}' }
    options: { holdsData: false }
  # Containers read a Secret only as they start. This restarts them when it changes, and unlike a hash says nothing about it.
  revision:
    type: random:String
    when: ${hasSecrets}
    properties: { length: 8, triggers: '${inputs.secrets}' }

  deployment:
    type: kubernetes_deployment_v1
    properties:
      metadata: ${metadata}
      wait_for_rollout: ${inputs.waitUntilHealthy}
      spec:
        replicas: ${inputs.copies}
        selector: { match_labels: '${selector}' }
        template:
          metadata:
            labels: ${labels}
            annotations: "${hasSecrets ? {'secrets-revision': revision.result} : null}"
          spec:
            automount_service_account_token: false
            # Otherwise a service named db would set DB_PORT in every container.
            enable_service_links: false
            security_context:
              run_as_non_root: ${$not(isRoot)}
              run_as_user: ${inputs.user ?? null}
              seccomp_profile: { type: RuntimeDefault }
            topology_spread_constraint:
              - max_skew: 1
                topology_key: kubernetes.io/hostname
                when_unsatisfiable: ScheduleAnyway
                label_selector: [{ match_labels: '${selector}' }]
            container:
              - name: app
                image: ${inputs.image}
                port: [{ name: http, container_port: '${inputs.port}' }]
                env: "${[$each(inputs.environment, function($value, $name) { {'name': $name, 'value': $replace($value, '$', '$$')} })]}"
                env_from: "${hasSecrets ? [{'secret_ref': {'name': secret.metadata.name}}] : []}"
                readiness_probe: ${probe}
                resources:
                  requests: { cpu: '${$round(inputs.cpus * 1000)}m', memory: '${inputs.memoryMb}Mi' }
                  limits: { memory: '${inputs.memoryMb}Mi' }
                security_context:
                  allow_privilege_escalation: false
                  # The provider sends false if this is left out, which would override the pod's setting.
                  run_as_non_root: ${$not(isRoot)}
                  capabilities: { drop: "${isRoot ? ['NET_RAW'] : ['ALL']}" }

  # Maintenance of the cluster stops one container at a time.
  budget:
    type: kubernetes_pod_disruption_budget_v1
    properties:
      metadata: ${metadata}
      spec: { max_unavailable: '1', selector: { match_labels: '${selector}' } }
    options: { holdsData: false }

  service:
    type: kubernetes_service_v1
    properties:
      metadata: ${metadata}
      spec:
        type: ClusterIP
        selector: ${selector}
        port: [{ name: http, port: 80, target_port: http }]
    # GKE adds annotations of its own.
    options: { ignoreChanges: [metadata.annotations] }

  ingress:
    type: kubernetes_ingress_v1
    when: ${hasDomain}
    properties:
      metadata:
        name: ${name}
        namespace: ${inputs.namespace}
        labels: ${labels}
        annotations: "${$exists(inputs.certificateIssuer) ? {'cert-manager.io/cluster-issuer': inputs.certificateIssuer} : null}"
      spec:
        ingress_class_name: ${inputs.ingressClass ?? null}
        tls: "${certificate = '' ? [] : [{'hosts': [inputs.domain], 'secret_name': certificate}]}"
        rule:
          - host: ${inputs.domain}
            http:
              path:
                - path: /
                  path_type: Prefix
                  backend: { service: { name: '${service.metadata.name}', port: { name: http } } }

outputs:
  name: ${deployment.metadata.name}
  internalUrl: http://${service.metadata.name}.${inputs.namespace}
  url: "${hasDomain ? (certificate = '' ? 'http://' : 'https://') & inputs.domain : 'http://' & name & '.' & inputs.namespace}"
