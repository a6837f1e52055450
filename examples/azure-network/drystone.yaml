name: network
description: A virtual network on Azure, and an identity that may read it

config:
  location: { default: westeurope, description: The Azure region }
  subnets:
    values: string
    default: { apps: 10.0.1.0/24, data: 10.0.2.0/24 }
    description: The address range of each subnet

providers:
  azure:
    config:
      location: ${config.location}
      defaultTags:
        stack: ${stack}

resources:
  group:
    type: Microsoft.Resources/resourceGroups

  firewall:
    type: Microsoft.Network/networkSecurityGroups
    properties:
      resourceGroup: ${group}

  # The outer "properties" is Drystone's. The inner one is the field of that name in Azure's request.
  network:
    type: Microsoft.Network/virtualNetworks
    properties:
      resourceGroup: ${group}
      properties:
        addressSpace:
          addressPrefixes: [10.0.0.0/16]

  subnets:
    type: Microsoft.Network/virtualNetworks/subnets
    forEach: ${config.subnets}
    properties:
      parent: ${network}
      name: ${each.key}
      properties:
        addressPrefix: ${each.value}
        networkSecurityGroup:
          id: ${firewall.id}

  monitor:
    type: Microsoft.ManagedIdentity/userAssignedIdentities
    properties:
      resourceGroup: ${group}

  monitor-reads-network:
    type: Microsoft.Authorization/roleAssignments
    properties:
      parent: ${network}
      properties:
        # The built-in role Reader.
        roleDefinitionId: /providers/Microsoft.Authorization/roleDefinitions/acdd72a7-3385-48ef-bd42-f606fba81ae7
        principalId: ${monitor.properties.principalId}
        principalType: ServicePrincipal

outputs:
  subnetIds: ${subnets.*.id}
  clientId: ${monitor.properties.clientId}
