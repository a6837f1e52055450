name: project
description: Tables on AWS

# Values that may differ from stack to stack. To change one: drystone config set region us-east-1
config:
  region: { default: eu-west-1, description: The AWS region }
  tables: { type: list, items: string, default: [orders, customers], description: One table for each name }

providers:
  aws:
    config:
      region: ${config.region}

# The resources that should exist. To see every property of a type: drystone explain aws:dynamodb:Table
resources:
  tables:
    type: aws:dynamodb:Table
    forEach: ${config.tables}
    properties:
      name: ${project}-${stack}-${each.key}
      partitionKey: { name: id, type: string }
      tags:
        stack: ${stack}
    options:
      protect: ${stack = 'prod'}

# Values to show after a deployment.
outputs:
  tableNames: ${tables.*.name}
