description: A private data lake on Azure, which is a storage account with real folders and a container for each zone.

inputs:
  name: { type: string, optional: true, description: "The storage account's name. If left out, a name is generated." }
  resourceGroup:
    { type: string, optional: true, description: "The name of its resource group. If left out, a new group is created." }
  location: { type: string, optional: true, description: "The Azure region. The default is the provider's location." }
  zones:
    type: list
    items: string
    default: [raw, cleaned, curated]
    description: The names of its containers. Removing a name deletes that container, if it is empty.
  forceDestroy:
    type: boolean
    default: false
    description: Deleting a zone also deletes its files. Apply this setting before the run that deletes it.
  sku:
    type: string
    default: Standard_LRS
    allowed: [Standard_LRS, Standard_ZRS, Standard_GRS, Standard_RAGRS, Standard_GZRS, Standard_RAGZRS]
    description: How the data is replicated. LRS keeps copies in one data centre, and ZRS in three. Choices with a G add a second region.
  ipAddresses:
    type: list
    items: string
    optional: true
    description: The only public addresses and ranges that may reach the data. If left out, any address may, with valid credentials.
  tags: { type: map, values: string, default: {}, description: Tags for the storage account and for a new resource group. }

resources:
  group:
    type: azure:resources:ResourceGroup
    when: ${$not($exists(inputs.resourceGroup))}
    properties:
      location: ${inputs.location ?? null}
      tags: ${inputs.tags}

  account:
    type: azure:storage:Account
    properties:
      name: ${inputs.name ?? null}
      resourceGroup: ${inputs.resourceGroup ?? group.name}
      location: ${inputs.location ?? null}
      sku: ${inputs.sku}
      hierarchicalNamespace: true
      networkRules: "${$exists(inputs.ipAddresses) ? { 'ipAddresses': inputs.ipAddresses } : null}"
      tags: ${inputs.tags}

  zones:
    type: azure:storage:Container
    forEach: ${inputs.zones}
    properties:
      account: ${account.name}
      name: ${each.key}
      forceDestroy: ${inputs.forceDestroy}

outputs:
  name: ${account.name}
  resourceGroup: ${account.resourceGroup}
  endpoint: ${account.dataLakeEndpoint}
  # Each zone's address, in the form that Spark and Synapse take.
  urls: >-
    ${$merge($map(inputs.zones, function($zone) {
      { $zone: 'abfss://' & $zone & '@' & $substringAfter(account.dataLakeEndpoint, '://') }
    }))}
  connectionString: ${account.connectionString}
