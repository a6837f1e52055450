description: An IAM role for an AWS service, which may use only the things that you list.

providers:
  aws: { source: terraform:hashicorp/aws, version: "~> 6.21" }

inputs:
  service:
    pattern: '^[a-z0-9-]+(\.[a-z0-9-]+)*\.amazonaws\.com$'
    message: Give the service's full name, such as states.amazonaws.com.
    description: The service that acts in this role, such as states.amazonaws.com.
  uses:
    type: list
    items:
      pattern: '^arn:[^:]+:(s3:::[^:]+|dynamodb:[^:]+:\d*:table/[^/]+|(sqs|sns|kms|lambda|secretsmanager|ssm):.+)$'
      message: >-
        Give the ARN of a table, bucket, queue, topic, secret, parameter, function or key, such as orders.arn.
        Anything else goes under "permissions".
    default: []
    description: The ARNs of the tables, buckets, queues, topics, secrets, parameters, functions and keys that it may use.
  reads:
    type: list
    items:
      pattern: '^arn:[^:]+:(s3:::[^:]+|dynamodb:[^:]+:\d*:table/[^/]+|(kms|secretsmanager|ssm):.+)$'
      message: Give the ARN of a table, bucket, secret, parameter or key, such as orders.arn.
    default: []
    description: The ARNs of the tables, buckets, secrets, parameters and keys that it may only read.
  permissions:
    type: list
    items:
      fields:
        actions: { type: list, items: string, min: 1, description: "IAM actions, such as ses:SendEmail." }
        resources: { type: list, items: string, min: 1, description: The ARNs that the actions are allowed on. }
    default: []
    description: Anything else that it may do.
  tags: { type: map, values: string, default: {}, description: The role's tags. }

variables:
  reading:
    dynamodb: [BatchGetItem, ConditionCheckItem, DescribeTable, GetItem, Query, Scan]
    s3: [GetObject, ListBucket]
    secretsmanager: [DescribeSecret, GetSecretValue]
    ssm: [GetParameter, GetParameters]
    kms: [Decrypt]
  # What "uses" allows besides reading. None of it changes the thing's own settings.
  writing:
    dynamodb: [BatchWriteItem, DeleteItem, PutItem, UpdateItem]
    s3: [AbortMultipartUpload, DeleteObject, PutObject]
    sqs: [GetQueueAttributes, GetQueueUrl, SendMessage]
    sns: [Publish]
    lambda: [InvokeFunction]
    kms: [Encrypt, GenerateDataKey]
  inside: { dynamodb: /index/*, s3: /* }
  # One statement for each service keeps the policy within the size that IAM allows.
  statements: >-
    ${($serviceOf := function($arn) { $split($arn, ':')[2] };
    $allow := function($arns, $writes) {
      $map($distinct($map($arns, $serviceOf)), function($service) {(
        $actions := $append($lookup(reading, $service) ?? [], $writes ? ($lookup(writing, $service) ?? []) : []);
        $own := $filter($arns, function($arn) { $serviceOf($arn) = $service });
        $parts := $map($own, function($arn) { $arn & ($lookup(inside, $service) ?? '') });
        {
          'Effect': 'Allow',
          'Action': $map($actions, function($action) { $service & ':' & $action }),
          'Resource': $distinct($append($own, $parts))
        }
      )})
    };
    $others := $map(inputs.permissions, function($one) { {'Effect': 'Allow', 'Action': $one.actions, 'Resource': $one.resources} });
    $append($append($allow(inputs.uses, true), $allow(inputs.reads, false)), $others))}
  trust: { Effect: Allow, Action: sts:AssumeRole, Principal: { Service: '${inputs.service}' } }
  # AWS advises this condition for these services, so that they cannot be made to act for another account.
  ownAccount: { Condition: { StringEquals: { aws:SourceAccount: '${me.account_id}' } } }
  namesAccount: ${inputs.service in ['ecs-tasks.amazonaws.com', 'scheduler.amazonaws.com', 'states.amazonaws.com']}

lookups:
  me: { type: aws_caller_identity }

resources:
  role:
    type: aws_iam_role
    properties:
      # IAM names are shared by all regions, so the provider adds a unique ending.
      name_prefix: ${$substring($replace(project & '-' & stack & '-' & component.address, /[^A-Za-z0-9]+/, '-'), 0, 37)}-
      assume_role_policy: "${$toJson({'Version': '2012-10-17', 'Statement': [namesAccount ? $merge([trust, ownAccount]) : trust]})}"
      tags: ${inputs.tags}
    options: { ignoreChanges: [name_prefix] }

  policy:
    type: aws_iam_role_policy
    when: ${$count(inputs.uses) + $count(inputs.reads) + $count(inputs.permissions) > 0}
    properties:
      role: ${role.name}
      name: access
      policy: "${$toJson({'Version': '2012-10-17', 'Statement': statements})}"

outputs:
  name: ${role.name}
  arn: ${role.arn}
