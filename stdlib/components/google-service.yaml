description: A container on Google Cloud (Cloud Run), on HTTPS. It has an identity of its own, and scales with the requests.

providers:
  google: { source: terraform:hashicorp/google, version: "~> 7.33" }

inputs:
  image: { type: string, min: 1, description: "The image and its tag, from Artifact Registry or Docker Hub. It must be built for x86-64." }
  port: { type: integer, default: 8080, min: 1, max: 65535, description: The port on which the container answers HTTP. It is also in PORT. }
  healthPath:
    { optional: true, pattern: ^/, message: A path starts with "/"., description: A path that answers with success while the container is well. }
  minCopies: { type: integer, default: 0, min: 0, description: The number of containers that run even with no requests. }
  maxCopies: { type: integer, default: 5, min: 1, description: The most containers that run at once. It limits the cost. }
  cpus: { type: integer, default: 1, allowed: [1, 2, 4, 8], description: The processors of each container. }
  memoryGb: { type: number, optional: true, description: "The memory of each container: from half the cpus, which is the default, to four times." }
  public: { type: boolean, default: false, description: "Lets anyone call it. Otherwise, a caller must sign in and be listed in callers." }
  callers:
    type: list
    items:
      pattern: '^(user|group|serviceAccount|domain):\S+$'
      message: 'Start with user:, group:, serviceAccount: or domain:, as in user:ana@example.com. For everyone, set "public: true".'
    default: []
    description: Who may call it, such as user:ana@example.com or the member output of another service.
  environment: { type: map, values: string, default: {}, description: Environment variables for the app. }
  secrets:
    type: map
    values: { type: string, min: 1 }
    default: {}
    description: Environment variables whose values are kept in Secret Manager, where only this service may read them.
  network:
    optional: true
    description: The std:GoogleNetwork whose databases it may reach.
    fields:
      id: { type: string, description: The id of a VPC network that has private services access. }
      region: { type: string, description: The region of the subnet. }
      subnet: { type: string, description: The id of the subnet for Cloud Run. }
  database:
    optional: true
    description: The connection output of a std:GoogleDatabase in that network.
    fields: { host: string, port: integer, name: string, user: string, password: string }
  region: { type: string, optional: true, description: "The region, if it has no network. The default is the provider's location." }
  labels: { type: map, values: string, default: {}, description: The labels of the service and its secrets. }

lookups:
  provider:
    type: google_client_config
    when: ${$not($exists(inputs.network) or $exists(inputs.region))}

variables:
  region: >-
    ${($region := inputs.network.region ?? inputs.region ?? provider.region;
    $region ? $region : $error('give it a "region", or give the gcp provider a location such as europe-west1'))}
  memoryMb: >-
    ${($gb := inputs.memoryGb ?? inputs.cpus / 2;
    $gb >= inputs.cpus / 2 and $gb <= inputs.cpus * 4 ? $ceil($gb * 1024)
    : $error('with ' & inputs.cpus & ' cpus, memoryGb must be from ' & inputs.cpus / 2 & ' to ' & inputs.cpus * 4))}
  maxCopies: "${inputs.maxCopies >= inputs.minCopies ? inputs.maxCopies : $error('maxCopies must be at least minCopies')}"
  # Only traffic to private addresses goes through the network, so the internet is reached without a NAT gateway.
  vpcAccess: >-
    ${$exists(inputs.network)
    ? {'egress': 'PRIVATE_RANGES_ONLY', 'network_interfaces': [{'network': inputs.network.id, 'subnetwork': inputs.network.subnet}]}
    : $exists(inputs.database) ? $error('the database is private, so give the service the same "network"') : null}
  databaseVariables: >-
    ${$exists(inputs.database) ? {'DB_HOST': inputs.database.host, 'DB_PORT': $string(inputs.database.port),
    'DB_NAME': inputs.database.name, 'DB_USER': inputs.database.user} : {}}
  databaseSecrets: "${$exists(inputs.database) ? {'DB_PASSWORD': inputs.database.password} : {}}"
  secretValues: ${$merge([databaseSecrets, inputs.secrets])}
  plainVariables: >-
    ${[$each($merge([databaseVariables, inputs.environment]), function($value, $name) {
    $name in ['PORT', 'K_SERVICE', 'K_REVISION', 'K_CONFIGURATION'] ? $error('Cloud Run sets ' & $name & ' itself. Take it out of "environment"')
    : $name in $keys(secretValues) ? $error($name & ' is a secret already. Take it out of "environment"')
    : {'name': $name, 'value': $value} })]}
  # Naming the version makes a new value start new containers.
  secretVariables: >-
    ${[$map($keys(secretValues), function($name) { {'name': $name, 'value_source': {'secret_key_ref':
    {'secret': $lookup(secrets, $name).secret_id, 'version': $lookup(versions, $name).version}}} })]}
  probe: "${$exists(inputs.healthPath) ? {'http_get': {'path': inputs.healthPath}} : null}"

resources:
  # Other things in the project may use an API, so it stays on after a destroy.
  apis:
    type: google_project_service
    forEach: [iam, run, secretmanager]
    properties: { service: '${each.key}.googleapis.com', disable_on_destroy: false }

  # It has no roles. Without it, Cloud Run would use an account that may edit the whole project.
  account:
    type: google_service_account
    options: { dependsOn: [apis] }

  # They hold only copies of values that the program has.
  secrets:
    type: google_secret_manager_secret
    forEach: ${[$keys(secretValues)]}
    properties:
      replication: { auto: {} }
      labels: ${inputs.labels}
    options: { dependsOn: [apis], holdsData: false }
  versions:
    type: google_secret_manager_secret_version
    forEach: ${[$keys(secretValues)]}
    properties:
      secret: ${secrets[each.key].id}
      secret_data: ${secretValues[each.key]}
    options: { holdsData: false }
  readers:
    type: google_secret_manager_secret_iam_member
    forEach: ${[$keys(secretValues)]}
    properties:
      secret_id: ${secrets[each.key].id}
      role: roles/secretmanager.secretAccessor
      member: ${account.member}

  service:
    type: google_cloud_run_v2_service
    properties:
      location: ${region}
      deletion_protection: false
      # Unlike a role for allUsers, this also works where an organisation limits sharing to its own domain.
      invoker_iam_disabled: ${inputs.public}
      labels: ${inputs.labels}
      template:
        service_account: ${account.email}
        scaling: { min_instance_count: '${inputs.minCopies}', max_instance_count: '${maxCopies}' }
        vpc_access: ${vpcAccess}
        containers:
          - image: ${inputs.image}
            ports: { container_port: '${inputs.port}' }
            env: ${$append(plainVariables, secretVariables)}
            liveness_probe: ${probe}
            resources:
              limits: { cpu: '${inputs.cpus}', memory: '${memoryMb}Mi' }
              # Once limits are stated, the processors are charged between requests too, unless this is set.
              cpu_idle: true
    # Google fills in the scaling of the service as a whole, which is apart from that of the template.
    options: { dependsOn: [readers], ignoreChanges: [scaling] }

  callers:
    type: google_cloud_run_v2_service_iam_binding
    when: ${$count(inputs.callers) > 0}
    properties: { name: '${service.name}', location: '${region}', role: roles/run.invoker, members: '${inputs.callers}' }

outputs:
  url: ${service.uri}
  name: ${service.name}
  member: ${account.member}
