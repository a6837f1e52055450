name: project
description: Storage on Azure

# Values that may differ from stack to stack. To change one: drystone config set location northeurope
config:
  location: { default: westeurope, description: The Azure region }
  containers: { type: list, items: string, default: [uploads, archive], description: One container for each name }

providers:
  azure:
    config:
      location: ${config.location}

# The resources that should exist. To see every property of a type: drystone explain azure:storage:Account
resources:
  group:
    type: azure:resources:ResourceGroup

  account:
    type: azure:storage:Account
    properties:
      resourceGroup: ${group}
    options:
      protect: ${stack = 'prod'}

  containers:
    type: azure:storage:Container
    forEach: ${config.containers}
    properties:
      account: ${account}
      name: ${each.key}
    options:
      protect: ${stack = 'prod'}

# Values to show after a deployment.
outputs:
  containerUrls: ${containers.*.url}
