name: project
description: BigQuery on Google Cloud

# Values that may differ from stack to stack. To change one: drystone config set location US
config:
  location: { default: EU, description: Where the data is kept }

providers:
  gcp:
    config:
      location: ${config.location}

# The resources that should exist. To see every property of a type: drystone explain gcp:bigquery:Table
resources:
  dataset:
    type: gcp:bigquery:Dataset

  events:
    type: gcp:bigquery:Table
    properties:
      dataset: ${dataset}
      name: events
      schema:
        - { name: happened_at, type: TIMESTAMP, mode: REQUIRED }
        - { name: kind, type: STRING }
    options:
      protect: ${stack = 'prod'}

# Values to show after a deployment.
outputs:
  table: ${events.id}
