description: A private network on Azure, in which web apps reach their databases.

providers:
  azurerm: { source: terraform:hashicorp/azurerm, version: "~> 4.74" }

inputs:
  location: { type: string, optional: true, description: "The Azure region. The default is the provider's location." }
  range:
    default: 10.0.0.0/16
    pattern: '^(10\.\d+|172\.(1[6-9]|2\d|3[01])|192\.168)\.0\.0/16$'
    message: Give a private range that ends in .0.0/16, such as 10.1.0.0/16.
    description: Its addresses. Choose it before the first deployment, since subnets that are in use cannot move.
  tags: { type: map, values: string, default: {}, description: The tags of everything in it. }

resources:
  # A group is never deleted while anything is in it. Its tags include the provider's default tags.
  group:
    type: azure:resources:ResourceGroup
    properties: { location: '${inputs.location ?? null}', tags: '${inputs.tags}' }
    options: { holdsData: false }

  network:
    type: azurerm_virtual_network
    properties:
      resource_group_name: ${group.name}
      location: ${group.location}
      address_space: ['${inputs.range}']
      tags: ${group.tags}

  apps:
    type: azurerm_subnet
    properties:
      name: apps
      resource_group_name: ${group.name}
      virtual_network_name: ${network.name}
      address_prefixes: ['${$cidrSubnet(inputs.range, 8, 0)}']
      delegation:
        - name: apps
          service_delegation:
            name: Microsoft.Web/serverFarms
            actions: [Microsoft.Network/virtualNetworks/subnets/action]

  databases:
    type: azurerm_subnet
    properties:
      name: databases
      resource_group_name: ${group.name}
      virtual_network_name: ${network.name}
      address_prefixes: ['${$cidrSubnet(inputs.range, 8, 1)}']
      # Azure adds this endpoint with the first server, which uploads its write-ahead log through it.
      service_endpoints: [Microsoft.Storage]
      delegation:
        - name: databases
          service_delegation:
            name: Microsoft.DBforPostgreSQL/flexibleServers
            actions: [Microsoft.Network/virtualNetworks/subnets/join/action]

  # Azure requires this ending, and writes each server's private address into the zone.
  zone:
    type: azurerm_private_dns_zone
    properties: { name: private.postgres.database.azure.com, resource_group_name: '${group.name}', tags: '${group.tags}' }
    options: { holdsData: false }
  link:
    type: azurerm_private_dns_zone_virtual_network_link
    properties:
      name: network
      resource_group_name: ${group.name}
      private_dns_zone_name: ${zone.name}
      virtual_network_id: ${network.id}
      tags: ${group.tags}
    options: { dependsOn: [apps, databases], holdsData: false }

outputs:
  id: ${network.id}
  location: ${group.location}
  appSubnet: ${apps.id}
  databaseSubnet: ${databases.id}
  # Reading the link makes a server wait for it. Azure refuses one whose zone is not linked yet.
  databaseZone: ${(link.id; zone.id)}
