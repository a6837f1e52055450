name: uploads
runtime: yaml
description: A bucket for uploads, and a function that works through a queue

config:
  # How long a job may wait in the queue.
  retentionSeconds:
    type: integer
    default: 86400

variables:
  account:
    fn::invoke:
      function: aws:getCallerIdentity
      return: accountId

resources:
  bucket:
    type: aws:s3:Bucket
    properties:
      tags: &tags
        costCentre: media # the keys of tags are never renamed
        stack: ${pulumi.stack}

  index.html:
    type: aws:s3:BucketObjectv2
    properties:
      bucket: ${bucket}
      contentType: text/html
      source:
        fn::fileAsset: www/index.html

  jobs:
    type: aws:sqs:Queue
    properties:
      messageRetentionSeconds: ${retentionSeconds}
      tags: *tags

  # Only functions of this account may take the role.
  role:
    type: aws:iam:Role
    properties:
      assumeRolePolicy:
        fn::toJSON:
          Version: '2012-10-17'
          Statement:
            - Effect: Allow
              Action: sts:AssumeRole
              Principal: { Service: lambda.amazonaws.com }
              Condition:
                StringEquals:
                  aws:SourceAccount: ${account}

  access:
    type: aws:iam:RolePolicyAttachment
    properties:
      role: ${role.name}
      policyArn: arn:aws:iam::aws:policy/service-role/AWSLambdaSQSQueueExecutionRole

  worker:
    type: aws:lambda:Function
    properties:
      role: ${role.arn}
      runtime: nodejs22.x
      handler: index.handler
      code:
        fn::fileArchive: handler
      environment:
        variables:
          BUCKET: ${bucket.bucket}
    options:
      dependsOn:
        - ${access}
      ignoreChanges: [reservedConcurrentExecutions]

  trigger:
    type: aws:lambda:EventSourceMapping
    properties:
      eventSourceArn: ${jobs.arn}
      functionName: ${worker.name}

outputs:
  queueUrl: ${jobs.url}
  page:
    fn::join: ['/', ['s3:/', '${bucket.id}', '${["index.html"].key}']]
