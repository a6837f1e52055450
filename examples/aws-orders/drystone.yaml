name: orders
description: The tables of a small shop, with a bucket for invoices outside dev

config:
  region: { default: eu-west-1, description: Where everything is kept }
  tables: { type: list, items: string, default: [orders, carts, settings] }
  freeShippingAbove: { type: number, default: 50, description: The order value from which shipping is free }

providers:
  aws:
    config:
      region: ${config.region}
      defaultTags:
        project: ${project}
        stack: ${stack}

resources:
  tables:
    type: aws:dynamodb:Table
    forEach: ${config.tables}
    properties:
      name: shop-${stack}-${each.key}
      partitionKey: { name: id, type: string }
      pointInTimeRecovery: ${stack = 'prod'}
    options:
      protect: ${stack = 'prod'}

  shipping:
    type: aws:dynamodb:Item
    properties:
      table: ${tables.settings}
      key: { id: shipping }
      attributes:
        freeAbove: ${config.freeShippingAbove}
        ordersTable: ${tables.orders.arn}

  invoices:
    type: aws:s3:Bucket
    when: ${stack != 'dev'}
    properties:
      versioning: true
      lifecycleRules:
        - name: archive
          transitions:
            - { afterDays: 90, storageClass: glacierInstantRetrieval }

outputs:
  tableNames: ${tables.*.name}
  ordersArn: ${tables.orders.arn}
  invoiceBucket: ${invoices.name ?? 'none'}
