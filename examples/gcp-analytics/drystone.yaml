name: analytics
description: Shop events in BigQuery, with a bucket for the raw files

config:
  location: { default: EU, description: Where the data is kept }
  keepDays: { default: 30, min: 1, description: How long events are kept }

providers:
  gcp:
    config:
      location: ${config.location}
      defaultLabels:
        stack: ${stack}

resources:
  raw-files:
    type: gcp:storage:Bucket
    properties:
      lifecycleRules:
        - action: Delete
          ageDays: ${config.keepDays}

  shop:
    type: gcp:bigquery:Dataset
    properties:
      description: Loaded from ${raw-files.url}

  events:
    type: gcp:bigquery:Table
    properties:
      dataset: ${shop}
      name: events
      schema:
        - { name: happened_at, type: TIMESTAMP, mode: REQUIRED }
        - { name: kind, type: STRING, description: 'visit, cart or order' }
        - name: visitor
          type: RECORD
          fields:
            - { name: id, type: STRING }
            - { name: country, type: STRING }
      partitioning:
        field: happened_at
        expirationDays: ${config.keepDays}
      clustering: [kind]
    options:
      protect: ${stack = 'prod'}

  daily-orders:
    type: gcp:bigquery:View
    properties:
      dataset: ${shop}
      name: daily_orders
      query: |
        SELECT DATE(happened_at) AS day, COUNT(*) AS orders
        FROM `${events.id}`
        WHERE kind = 'order'
        GROUP BY day

outputs:
  uploadTo: ${raw-files.url}
  report: ${daily-orders.id}
