name: invoices
description: Private storage for invoices on Azure

config:
  location: { default: westeurope, description: The Azure region }
  sku: { default: Standard_LRS, description: Where Azure keeps copies of the data }
  folders: { type: list, items: string, default: [incoming, paid], description: One container for each }

providers:
  azure:
    config:
      location: ${config.location}
      defaultTags:
        project: ${project}
        stack: ${stack}

resources:
  group:
    type: azure:resources:ResourceGroup
    properties:
      name: ${project}-${stack}

  # An account's name is unique across all of Azure, so it is left out and Drystone makes one.
  files:
    type: azure:storage:Account
    properties:
      resourceGroup: ${group}
      sku: ${config.sku}
    options:
      protect: ${stack = 'prod'}

  folders:
    type: azure:storage:Container
    forEach: ${config.folders}
    properties:
      account: ${files}
      name: ${each.key}
    options:
      protect: ${stack = 'prod'}

  reports:
    type: azure:storage:Share
    properties:
      account: ${files}
      name: reports
      quota: 50

  approvals:
    type: azure:storage:Queue
    properties:
      account: ${files}
      name: approvals

outputs:
  account: ${files.name}
  folderUrls: ${folders.*.url}
  connectionString: ${files.connectionString}
