name: shop
description: The tables, invoices and settings of a web shop

config:
  freeShippingAbove:
    type: number
    default: 50
    min: 0
    max: 500
    description: The order value, in euros, from which shipping is free.
  countries:
    type: list
    items: { type: string, pattern: '^[A-Z]{2}$', message: 'Give two capital letters, such as DE.' }
    default: [DE, FR, NL]
    min: 1
    description: The countries that the shop sends to.
  findOrdersBy:
    default: number
    allowed: [number, customer]
    description: What orders are looked up by. A change needs a new table.
  backups:
    default: false
    description: Tables can be restored to any second of the last 35 days.
  keepInvoicesDays:
    type: integer
    default: 365
    min: 30
    max: 3650
    description: After this many days, an invoice is deleted.
  support:
    description: How customers reach the shop.
    default: { email: help@example.com, hours: office }
    fields:
      email: { type: string, pattern: '^[^@\s]+@[^@\s]+$', message: Give an email address. }
      hours: { type: string, allowed: [office, evenings, always] }
  region:
    type: string
    allowed: [eu-central-1, eu-west-1, us-east-1]
    description: Where everything is kept.
  paymentKey:
    type: string
    secret: true
    min: 8
    description: The key from the payment provider.

providers:
  aws:
    config:
      region: ${config.region}
      defaultTags:
        project: ${project}
        stack: ${stack}

resources:
  orders:
    type: aws:dynamodb:Table
    properties:
      partitionKey: { name: '${config.findOrdersBy}', type: string }
      pointInTimeRecovery: ${config.backups}

  settings:
    type: aws:dynamodb:Table
    properties:
      partitionKey: { name: id, type: string }
      pointInTimeRecovery: ${config.backups}

  invoices:
    type: std:SecureBucket
    properties:
      expireAfterDays: ${config.keepInvoicesDays}

  payment:
    type: aws:secretsmanager:Secret
    properties:
      value: ${config.paymentKey}

  checkout:
    type: aws:dynamodb:Item
    properties:
      table: ${settings}
      key: { id: checkout }
      attributes:
        ordersTable: ${orders.name}
        invoiceBucket: ${invoices.name}
        paymentSecret: ${payment.arn}
        support: ${config.support}

  shipping:
    type: aws:dynamodb:Item
    forEach: ${config.countries}
    properties:
      table: ${settings}
      key: { id: 'shipping-${each.key}' }
      attributes:
        freeAbove: ${config.freeShippingAbove}

outputs:
  ordersTable: ${orders.name}
  invoiceBucket: ${invoices.name}
  countries: ${config.countries}
