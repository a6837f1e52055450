description: A web app on Azure (App Service on Linux), from a folder of code or a container image. It serves only HTTPS.

providers:
  azurerm: { source: terraform:hashicorp/azurerm, version: "~> 4.74" }

inputs:
  folder: { type: string, optional: true, min: 1, description: The folder with the code. Azure installs what its package.json or requirements.txt lists. }
  runtime:
    default: node 22
    pattern: '^(node \d+|(python|php|dotnet) \d+\.\d+)$'
    message: Give a language and its version, such as node 22, python 3.13, php 8.4 or dotnet 8.0.
    description: What runs the folder's code, such as node 22, python 3.13, php 8.4 or dotnet 8.0.
  image: { type: string, optional: true, min: 1, description: "An image and its tag, to run in place of a folder." }
  port: { type: integer, default: 80, min: 1, max: 65535, description: The port on which the image answers HTTP. Code from a folder reads it from PORT. }
  command: { type: string, optional: true, description: "The command that starts the app, if it is not the usual one." }
  healthPath:
    { optional: true, pattern: ^/, message: A path starts with "/"., description: A path that answers with success while the app is well. }
  size:
    default: B1
    pattern: '^(B[1-3]|S[1-3]|P\dm?v\d)$'
    message: Give an App Service plan from B1 up, such as B2 or P0v3. The free plan cannot join a network or stay on.
    description: The App Service plan, such as B2 or P0v3.
  copies: { type: integer, default: 1, min: 1, max: 30, description: "The number of machines. A B size allows 3, and an S size 10." }
  public: { type: boolean, default: false, description: "Opens it to the internet. Otherwise, only the addresses in allowFrom can reach it." }
  allowFrom:
    type: list
    items:
      pattern: '^(\d{1,3}\.){3}\d{1,3}/([89]|[12]\d|3[0-2])$'
      message: 'Give a range no wider than /8, such as 203.0.113.0/24, or 203.0.113.7/32 for one address. For everyone, set "public: true".'
    default: []
    description: The ranges of addresses that can reach an app that is not public.
  environment: { type: map, values: string, default: {}, description: Environment variables for the app. They may be secrets. }
  network:
    optional: true
    description: The std:AzureNetwork whose databases it may reach.
    fields:
      id: { type: string, description: The id of the virtual network. }
      location: { type: string, description: Its region. }
      appSubnet: { type: string, description: The id of a subnet that is delegated to App Service. }
      databaseSubnet: { type: string, description: The id of a subnet that is delegated to PostgreSQL flexible servers. }
      databaseZone: { type: string, description: The id of a private DNS zone that is linked to the network. }
  database:
    optional: true
    description: The connection output of a std:AzureDatabase in that network.
    fields: { host: string, port: integer, name: string, user: string, password: string }
  location: { type: string, optional: true, description: "The Azure region, if it has no network. The default is the provider's location." }
  keepLogsDays: { type: integer, default: 30, min: 1, description: For how many days its logs are kept. }
  tags: { type: map, values: string, default: {}, description: The tags of everything in it. }

variables:
  hasFolder: >-
    ${$exists(inputs.folder) != $exists(inputs.image) ? $exists(inputs.folder)
    : $error('give either "folder" or "image"')}
  subnet: >-
    ${$exists(inputs.database) and $not($exists(inputs.network))
    ? $error('the database is private, so give the app the same "network"') : inputs.network.appSubnet ?? null}
  copies: >-
    ${($most := $contains(inputs.size, /^B/) ? 3 : $contains(inputs.size, /^S/) ? 10 : 30;
    inputs.copies <= $most ? inputs.copies : $error('the size ' & inputs.size & ' allows at most ' & $most & ' copies'))}
  databaseVariables: >-
    ${$exists(inputs.database) ? {'DB_HOST': inputs.database.host, 'DB_PORT': $string(inputs.database.port),
    'DB_NAME': inputs.database.name, 'DB_USER': inputs.database.user} : {}}
  databaseSecrets: "${$exists(inputs.database) ? {'DB_PASSWORD': inputs.database.password} : {}}"
  language: ${$substringBefore(inputs.runtime, ' ')}
  codeStack: "${{language & '_version': $substringAfter(inputs.runtime, ' ') & (language = 'node' ? '-lts' : '')}}"
  # As in Docker, the first part of an image is its registry if it has a dot or a port.
  registry: ${$match(inputs.image ?? '', /^([^\/]*[.:][^\/]*)\//)[0].groups[0] ?? ''}
  imageStack:
    docker_registry_url: "https://${registry = '' ? 'index.docker.io' : registry}"
    docker_image_name: "${registry = '' ? inputs.image ?? '' : $substringAfter(inputs.image, '/')}"
  ownVariables: "${hasFolder ? {'SCM_DO_BUILD_DURING_DEPLOYMENT': 'true'} : {'WEBSITES_PORT': $string(inputs.port)}}"
  allowed: >-
    ${inputs.public ? [] : [$map(inputs.allowFrom, function($range, $at) {
    {'name': 'allow-' & $at, 'priority': 100 + $at, 'action': 'Allow', 'ip_address': $range} })]}

resources:
  # A group is never deleted while anything is in it. Its tags include the provider's default tags.
  group:
    type: azure:resources:ResourceGroup
    properties: { location: '${inputs.network.location ?? inputs.location ?? null}', tags: '${inputs.tags}' }
    options: { holdsData: false }

  plan:
    type: azurerm_service_plan
    properties:
      resource_group_name: ${group.name}
      location: ${group.location}
      os_type: Linux
      sku_name: ${inputs.size}
      worker_count: ${copies}
      tags: ${group.tags}

  app:
    type: azurerm_linux_web_app
    properties:
      # The name must be unique in all of Azure, as the plan's generated one is.
      name: ${plan.name}
      resource_group_name: ${group.name}
      location: ${group.location}
      service_plan_id: ${plan.id}
      https_only: true
      virtual_network_subnet_id: ${subnet}
      identity: { type: SystemAssigned }
      app_settings: ${$merge([ownVariables, databaseVariables, databaseSecrets, inputs.environment])}
      zip_deploy_file: "${hasFolder ? $archive(inputs.folder, {'refuseProject': true}) : null}"
      # The provider uploads code with the app's publishing password.
      webdeploy_publish_basic_authentication_enabled: ${hasFolder}
      ftp_publish_basic_authentication_enabled: false
      site_config:
        always_on: true
        http2_enabled: true
        ftps_state: Disabled
        minimum_tls_version: '1.2'
        application_stack: "${hasFolder ? codeStack : imageStack}"
        container_registry_use_managed_identity: ${$contains(registry, /\.azurecr\.io$/)}
        app_command_line: ${inputs.command ?? null}
        health_check_path: ${inputs.healthPath ?? null}
        health_check_eviction_time_in_min: "${$exists(inputs.healthPath) ? 5 : null}"
        # Turning off public network access would also shut out the upload of code.
        ip_restriction_default_action: "${inputs.public ? 'Allow' : 'Deny'}"
        ip_restriction: ${allowed}
      logs:
        http_logs:
          file_system: { retention_in_days: '${inputs.keepLogsDays}', retention_in_mb: 100 }
      tags: ${group.tags}
    options: { holdsData: false }

outputs:
  url: https://${app.default_hostname}
  name: ${app.name}
  resourceGroup: ${group.name}
  principalId: ${app.identity.principal_id}
