description: A function on AWS (Lambda) from a folder of code. It runs for HTTP requests, for a queue's messages or on a schedule.

providers:
  aws: { source: terraform:hashicorp/aws, version: "~> 6.21" }

inputs:
  folder: { type: string, min: 1, description: "The folder with the code and its libraries, relative to the project." }
  exclude: { type: list, items: string, default: [], description: "Patterns of files to leave out, such as tests/**." }
  runtime: { default: nodejs24.x, description: "The language and its version, such as python3.13." }
  handler: { default: index.handler, description: "The file without its ending, a dot, and the function in it to call." }
  environment: { type: map, values: string, default: {}, description: Environment variables for the code. }
  memoryMb: { type: integer, default: 256, min: 128, max: 10240, description: Its memory. More memory also makes it faster. }
  timeoutSeconds: { type: integer, default: 30, min: 1, max: 900, description: How long one run may take. }
  http:
    type: string
    optional: true
    allowed: [public, private]
    description: Gives it an HTTPS address. Anyone may call a public one. A private one takes only requests signed for IAM.
  requestsPerSecond:
    { type: integer, default: 100, min: 1, max: 2500, description: The rate above which HTTP requests are turned away. }
  queues:
    type: map
    values: { pattern: '^arn:[^:]+:sqs:', message: "Give the ARN of a queue, such as jobs.arn." }
    default: {}
    description: The queues whose messages it handles, one message in each run. Give each a name and its ARN.
  schedule:
    optional: true
    pattern: '^(every ([1-9]\d* )?(minute|hour|day)s?|every (day|weekday|(Mon|Tues|Wednes|Thurs|Fri|Satur|Sun)day) at ([01]?\d|2[0-3]):[0-5]\d|cron\(\S+( \S+){5}\))$'
    message: Write it like "every 15 minutes", "every day at 03:00", "every Monday at 8:30" or "cron(0 3 1 * ? *)".
    description: When it runs by itself, such as "every 15 minutes", "every weekday at 8:30" or "cron(0 3 1 * ? *)".
  timeZone: { default: UTC, description: "The time zone of the schedule, such as Europe/Paris." }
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
  network:
    optional: true
    description: A std:AwsNetwork to run in. It needs one only to reach something private, such as a database.
    fields:
      id: { type: string, description: The id of the VPC. }
      range: { type: string, description: "Its addresses, such as 10.0.0.0/16." }
      privateSubnets: { type: list, items: string, min: 2, description: The ids of private subnets in different zones. }
      publicSubnets: { type: list, items: string, default: [], description: The ids of public subnets in the same zones. }
  database:
    optional: true
    description: The connection output of a std:AwsDatabase in the same network.
    fields: { host: string, port: integer, name: string, user: string, passwordArn: string, securityGroup: string }
  keepLogsDays:
    type: integer
    default: 30
    allowed: [1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653]
    description: For how many days its logs are kept.
  tags: { type: map, values: string, default: {}, description: The tags of everything in it. }

variables:
  hasHttp: ${$exists(inputs.http)}
  hasNetwork: >-
    ${$exists(inputs.network) or ($exists(inputs.database) and $error('a function with a "database" also needs its "network"'))}
  hasDatabase: ${$exists(inputs.database)}
  databaseVariables: >-
    ${hasDatabase ? {'DB_HOST': inputs.database.host, 'DB_PORT': $string(inputs.database.port), 'DB_NAME': inputs.database.name,
    'DB_USER': inputs.database.user, 'DB_PASSWORD_ARN': inputs.database.passwordArn} : {}}
  environment: ${$merge([databaseVariables, inputs.environment])}
  writeLogs: { actions: [logs:CreateLogStream, logs:PutLogEvents], resources: ['${logs.arn}:*'] }
  readQueues: { actions: [sqs:DeleteMessage, sqs:GetQueueAttributes, sqs:ReceiveMessage], resources: '${inputs.queues.*}' }
  # Lambda needs these on all resources to join a network.
  joinNetwork:
    actions:
      - ec2:AssignPrivateIpAddresses
      - ec2:CreateNetworkInterface
      - ec2:DeleteNetworkInterface
      - ec2:DescribeNetworkInterfaces
      - ec2:DescribeSubnets
      - ec2:UnassignPrivateIpAddresses
    resources: ['*']
  ownPermissions: "${[writeLogs, $count(inputs.queues) > 0 ? readQueues : [], hasNetwork ? joinNetwork : []]}"
  days: { day: '* * ?', weekday: '? * MON-FRI' }

resources:
  # The start of the real names. It is kept from the first deployment, so that a rename with an alias replaces nothing.
  name:
    type: core:Value
    properties:
      input: >-
        ${($words := $replace($lowercase(project & '-' & stack & '-' & component.name), /[^a-z0-9]+/, '-');
        $replace($substring($words, 0, 23), /-$/, '') & '-' & $substring($sha256(project & '/' & stack & '/' & component.address), 0, 8))}
    options: { ignoreChanges: [input] }

  # Logs expire anyway, so they do not stand in the way of a delete.
  logs:
    type: aws_cloudwatch_log_group
    properties: { name: '/aws/lambda/${name.output}', retention_in_days: '${inputs.keepLogsDays}', tags: '${inputs.tags}' }
    options: { holdsData: false }

  role:
    type: std:AwsRole
    properties:
      service: lambda.amazonaws.com
      uses: ${inputs.uses}
      reads: "${$append(inputs.reads, hasDatabase ? [inputs.database.passwordArn] : [])}"
      permissions: ${$append(ownPermissions, inputs.permissions)}
      tags: ${inputs.tags}

  firewall:
    type: aws_security_group
    when: ${hasNetwork}
    properties: { name_prefix: '${name.output}-', description: A function, vpc_id: '${inputs.network.id}', tags: '${inputs.tags}' }
    # Lambda needs the role to take its network interfaces out of this group, so the role is deleted last.
    options: { dependsOn: [role] }
  outbound:
    type: aws_vpc_security_group_egress_rule
    when: ${hasNetwork}
    properties: { security_group_id: '${firewall.id}', ip_protocol: '-1', cidr_ipv4: 0.0.0.0/0, tags: '${inputs.tags}' }

  lambda:
    type: aws_lambda_function
    properties:
      function_name: ${name.output}
      filename: "${$archive(inputs.folder, {'exclude': inputs.exclude, 'refuseProject': true})}"
      runtime: ${inputs.runtime}
      handler: ${inputs.handler}
      memory_size: ${inputs.memoryMb}
      timeout: ${inputs.timeoutSeconds}
      role: ${role.arn}
      environment: "${$count(environment) > 0 ? {'variables': environment} : null}"
      vpc_config: >-
        ${hasNetwork ? {'subnet_ids': inputs.network.privateSubnets,
        'security_group_ids': hasDatabase ? [firewall.id, inputs.database.securityGroup] : [firewall.id]} : null}
      tags: ${inputs.tags}
    options: { dependsOn: [role, logs] }

  readers:
    type: aws_lambda_event_source_mapping
    forEach: ${inputs.queues}
    properties: { event_source_arn: '${each.value}', function_name: '${lambda.arn}', batch_size: 1, tags: '${inputs.tags}' }

  api:
    type: aws_apigatewayv2_api
    when: ${hasHttp}
    properties: { name: '${name.output}', protocol_type: HTTP, tags: '${inputs.tags}' }
  apiPermission:
    type: aws_lambda_permission
    when: ${hasHttp}
    properties:
      function_name: ${lambda.function_name}
      statement_id: http
      action: lambda:InvokeFunction
      principal: apigateway.amazonaws.com
      # This is the API's execution_arn, which lacks the account if the provider is told not to ask for it.
      source_arn: ${$join($split(lambda.arn, ':')[[0..4]], ':') ~> $replace(':lambda:', ':execute-api:')}:${api.id}/*
  apiTarget:
    type: aws_apigatewayv2_integration
    when: ${hasHttp}
    properties:
      { api_id: '${api.id}', integration_type: AWS_PROXY, integration_uri: '${lambda.invoke_arn}', payload_format_version: '2.0' }
  apiRoute:
    type: aws_apigatewayv2_route
    when: ${hasHttp}
    properties:
      api_id: ${api.id}
      route_key: $default
      target: integrations/${apiTarget.id}
      authorization_type: "${inputs.http = 'public' ? 'NONE' : 'AWS_IAM'}"
  apiStage:
    type: aws_apigatewayv2_stage
    when: ${hasHttp}
    properties:
      api_id: ${api.id}
      name: $default
      auto_deploy: true
      default_route_settings:
        throttling_rate_limit: ${inputs.requestsPerSecond}
        throttling_burst_limit: ${inputs.requestsPerSecond}
      tags: ${inputs.tags}

  scheduleRole:
    type: std:AwsRole
    when: ${$exists(inputs.schedule)}
    properties: { service: scheduler.amazonaws.com, uses: ['${lambda.arn}'], tags: '${inputs.tags}' }
  schedule:
    type: aws_scheduler_schedule
    when: ${$exists(inputs.schedule)}
    properties:
      name: ${name.output}
      schedule_expression: >-
        ${($words := $split(inputs.schedule, /[ :]/);
        $words[0] != 'every' ? inputs.schedule
        : 'at' in $words ? 'cron(' & $number($words[4]) & ' ' & $number($words[3]) & ' '
          & ($lookup(days, $words[1]) ?? '? * ' & $uppercase($substring($words[1], 0, 3))) & ' *)'
        : 'rate(' & ($count($words) = 3 ? $words[1] : '1') & ' ' & $replace($words[-1], /s$/, '') & 's)')}
      schedule_expression_timezone: ${inputs.timeZone}
      flexible_time_window: { mode: 'OFF' }
      target: { arn: '${lambda.arn}', role_arn: '${scheduleRole.arn}' }
    options: { dependsOn: [scheduleRole] }

outputs:
  name: ${lambda.function_name}
  arn: ${lambda.arn}
  url: ${api.api_endpoint ?? null}
  role: ${role.name}
  logGroup: ${logs.name}
