name: project
description: A web API that puts orders on a queue, and stores them in a table

config:
  region: { default: eu-west-1, description: The AWS region }

providers:
  aws: { config: { region: "${config.region}" } }

resources:
  orders:
    type: aws:dynamodb:Table
    properties: { partitionKey: { name: id, type: string }, pointInTimeRecovery: true }
    options: { protect: "${stack = 'prod'}" }
  jobs:
    type: std:AwsQueue
    options: { protect: "${stack = 'prod'}" }
  # To see every property: drystone explain std:AwsFunction
  api:
    type: std:AwsFunction
    properties:
      folder: api
      runtime: nodejs24.x
      http: public # Anyone can call it. With "private", callers need AWS credentials.
      queues: { jobs: "${jobs.arn}" }
      uses: ["${orders.arn}", "${jobs.arn}"]
      environment: { TABLE: "${orders.name}", QUEUE_URL: "${jobs.url}" }

outputs:
  url: ${api.url}
