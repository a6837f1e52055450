description: A PostgreSQL database on Azure (a flexible server). It is private, encrypted and backed up, and its password is generated.

providers:
  azurerm: { source: terraform:hashicorp/azurerm, version: "~> 4.74" }

inputs:
  network:
    description: The std:AzureNetwork to put it in.
    fields:
      id: { type: string, description: The id of the virtual network. }
      location: { type: string, description: Its region. }
      appSubnet: { type: string, description: The id of a subnet that is delegated to App Service. }
      databaseSubnet: { type: string, description: The id of a subnet that is delegated to PostgreSQL flexible servers. }
      databaseZone: { type: string, description: The id of a private DNS zone that is linked to the network. }
  version:
    default: '17'
    pattern: '^(1[4-9]|[2-9]\d)$'
    message: Give a major version of PostgreSQL from 14 on, such as 17.
    description: The major version. Azure applies minor updates. Lowering it replaces the database.
  size:
    default: B_Standard_B1ms
    pattern: '^(B|GP|MO)_Standard_\w+$'
    message: Give a tier and a machine, such as B_Standard_B2s or GP_Standard_D2ds_v5.
    description: The tier and machine, such as GP_Standard_D2ds_v5. Changing it restarts the database.
  standby:
    type: boolean
    default: false
    description: Keeps a copy in a second zone that takes over after a failure. It doubles the price, and needs a GP or MO size.
  keepBackupsDays: { type: integer, default: 7, min: 7, max: 35, description: For how many days it can be restored to any moment. }
  tags: { type: map, values: string, default: {}, description: The tags of everything in it. }

variables:
  standby: >-
    ${$not(inputs.standby) ? null : $contains(inputs.size, /^B_/)
    ? $error('a standby needs a larger size, such as GP_Standard_D2ds_v5') : {'mode': 'ZoneRedundant'}}

resources:
  # A group is never deleted while anything is in it. Its tags include the provider's default tags.
  group:
    type: azure:resources:ResourceGroup
    properties: { location: '${inputs.network.location}', tags: '${inputs.tags}' }
    options: { holdsData: false }

  # Special characters would need escaping in an address.
  password:
    type: random:Password
    properties: { length: 32, special: false }

  # Azure encrypts the disk, and refuses connections without TLS, by default.
  server:
    type: azurerm_postgresql_flexible_server
    properties:
      resource_group_name: ${group.name}
      location: ${group.location}
      version: ${inputs.version}
      sku_name: ${inputs.size}
      administrator_login: appowner
      administrator_password: ${password.result}
      public_network_access_enabled: false
      delegated_subnet_id: ${inputs.network.databaseSubnet}
      private_dns_zone_id: ${inputs.network.databaseZone}
      # The disk starts at 32 GB. Its size is not stated, because one below the grown size would replace the server.
      auto_grow_enabled: true
      backup_retention_days: ${inputs.keepBackupsDays}
      high_availability: ${standby}
      tags: ${group.tags}
    # Azure picks the zones, and swaps them when the standby takes over.
    options: { ignoreChanges: [zone, high_availability.standby_availability_zone] }

  database:
    type: azurerm_postgresql_flexible_server_database
    properties: { name: app, server_id: '${server.id}' }

outputs:
  server: ${server.name}
  resourceGroup: ${group.name}
  password: ${password.result}
  connection:
    host: ${server.fqdn}
    port: 5432
    name: ${database.name}
    user: ${server.administrator_login}
    password: ${password.result}
