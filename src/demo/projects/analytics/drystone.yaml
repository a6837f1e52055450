name: analytics
description: Sales figures for reports

config:
  location:
    default: EU
    allowed: [EU, US]
    description: Where the data is kept. A change needs a new dataset.
  sources:
    type: list
    items: { type: string, pattern: '^[a-z_]+$', message: Use small letters and _. }
    default: [orders, returns, visits]
    description: Each source of figures gets a table.
  keepDays:
    type: integer
    default: 90
    min: 7
    max: 3650
    description: For how many days the reports look back.
  readers:
    type: list
    items: { type: string, pattern: '^[^@\s]+@[^@\s]+$', message: Give an email address. }
    default: [reports@example.com]
    description: Who may read the figures.

providers:
  gcp:
    config:
      location: ${config.location}

resources:
  sales:
    type: std:AnalyticsDataset
    properties:
      readers: ${config.readers}

  figures:
    type: gcp:bigquery:Table
    forEach: ${config.sources}
    properties:
      dataset: ${sales.name}
      name: ${each.key}
      description: The ${each.key} of the last ${config.keepDays} days
      schema:
        - { name: happened_at, type: TIMESTAMP, mode: REQUIRED }
        - { name: amount, type: NUMERIC }

outputs:
  tables: ${figures.*.id}
