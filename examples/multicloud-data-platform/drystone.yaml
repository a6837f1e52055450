name: platform
description: Orders are taken on AWS, archived on Azure and analysed on Google Cloud

config:
  awsRegion: { default: eu-west-1, description: Where orders are taken }
  azureLocation: { default: westeurope, description: Where they are archived }
  gcpLocation: { default: EU, description: Where they are analysed }
  keepDays: { default: 30, min: 1, description: How long BigQuery keeps an order }
  folders: { type: list, items: string, default: [orders, invoices], description: One container for each }

variables:
  owner: { project: "${project}", stack: "${stack}" }
  isProd: ${stack = 'prod'}

providers:
  aws:
    config:
      region: ${config.awsRegion}
      defaultTags: ${owner}
  azure:
    config:
      location: ${config.azureLocation}
      defaultTags: ${owner}
  gcp:
    config:
      location: ${config.gcpLocation}
      defaultLabels: ${owner}

resources:
  orders:
    type: aws:dynamodb:Table
    properties:
      name: ${project}-${stack}-orders
      partitionKey: { name: id, type: string }
      pointInTimeRecovery: ${isProd}
    options:
      protect: ${isProd}

  group:
    type: azure:resources:ResourceGroup
    properties:
      name: ${project}-${stack}

  # From AWS to Azure: the archive says which table it is fed from.
  archive:
    type: azure:storage:Account
    properties:
      resourceGroup: ${group}
      tags:
        source: ${orders.arn}
    options:
      protect: ${isProd}

  folders:
    type: azure:storage:Container
    forEach: ${config.folders}
    properties:
      account: ${archive}
      name: ${each.key}

  sales:
    type: gcp:bigquery:Dataset
    properties:
      name: ${project}_${stack}

  # From Azure to Google Cloud: the table says where it is loaded from.
  history:
    type: gcp:bigquery:Table
    properties:
      dataset: ${sales}
      name: orders
      description: Loaded from ${folders.orders.url}
      schema:
        - { name: id, type: STRING, mode: REQUIRED }
        - { name: placed_at, type: TIMESTAMP, mode: REQUIRED }
        - { name: total, type: NUMERIC }
      partitioning:
        field: placed_at
        expirationDays: ${config.keepDays}
    options:
      protect: ${isProd}

  # Back to AWS: what the export job needs. Azure's key is a secret, so all of this value is.
  export-settings:
    type: aws:secretsmanager:Secret
    properties:
      description: Lets the export job write to ${archive.name}
      value: >-
        ${$toJson({ 'azure': archive.connectionString, 'bigquery': history.id })}

outputs:
  ordersTable: ${orders.name}
  archiveUrls: ${folders.*.url}
  historyTable: ${history.id}
  exportSettings: ${export-settings.arn}
  archiveKey: ${archive.primaryKey}
