name: project
description: A job that writes a report to a bucket every night

config:
  region: { default: eu-west-1, description: The AWS region }

providers:
  aws: { config: { region: "${config.region}" } }

resources:
  reports:
    type: std:SecureBucket
    options:
      protect: ${stack = 'prod'}

  # To see every property: drystone explain std:AwsFunction
  job:
    type: std:AwsFunction
    properties:
      folder: job
      runtime: nodejs24.x
      schedule: every day at 03:00
      timeZone: UTC
      timeoutSeconds: 300
      uses: ["${reports.arn}"]
      environment: { BUCKET: "${reports.name}" }

outputs:
  bucket: ${reports.name}
  logs: ${job.logGroup}
