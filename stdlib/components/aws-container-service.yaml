description: Containers on AWS (ECS on Fargate) behind a load balancer. They run in private subnets, and are restarted if they fail.

providers:
  aws: { source: terraform:hashicorp/aws, version: "~> 6.21" }

inputs:
  network:
    description: The std:AwsNetwork to run in. Its private subnets need internet access to fetch the image.
    fields:
      id: { type: string, description: The id of the VPC. }
      range: { type: string, description: "Its addresses, such as 10.0.0.0/16." }
      privateSubnets: { type: list, items: string, min: 2, description: The ids of private subnets in different zones. }
      publicSubnets: { type: list, items: string, default: [], description: The ids of public subnets in the same zones. }
  image: { type: string, min: 1, description: "The image and its tag, from ECR or a public registry. It must be built for x86-64." }
  port: { type: integer, default: 80, min: 1, max: 65535, description: The port on which the container answers HTTP. }
  healthPath:
    { default: /, pattern: ^/, message: A path starts with "/"., description: A path that answers with success while the container is well. }
  copies: { type: integer, default: 2, min: 0, max: 5000, description: The number of containers to run. }
  cpus: { type: number, default: 0.25, allowed: [0.25, 0.5, 1, 2, 4], description: The processors of each container. }
  memoryGb: { type: number, optional: true, description: "The memory of each container: from twice the cpus, which is the default, to eight times." }
  public: { type: boolean, default: false, description: "Opens it to the internet. Otherwise, only the network can reach it." }
  domain:
    optional: true
    pattern: '^([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z][a-z0-9-]+$'
    message: Give a name in small letters, such as www.example.com, without https:// or a path.
    description: Its own name, such as app.example.com. With one it serves HTTPS, and without one plain HTTP.
  dnsZone:
    type: string
    optional: true
    description: The Route 53 zone that holds the domain. If left out, it is the last two parts of the domain.
  environment: { type: map, values: string, default: {}, description: Environment variables for the container. }
  secrets:
    type: map
    values:
      pattern: '^arn:[^:]+:(secretsmanager|ssm):'
      message: Give the ARN of a secret or a parameter, such as apiKey.arn, and not its value.
    default: {}
    description: Environment variables that are read from secrets when a container starts. Give each a name and an ARN.
  database:
    optional: true
    description: The connection output of a std:AwsDatabase in the same network.
    fields: { host: string, port: integer, name: string, user: string, passwordArn: string, securityGroup: string }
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
  keepLogsDays:
    type: integer
    default: 30
    allowed: [1, 3, 5, 7, 14, 30, 60, 90, 120, 150, 180, 365, 400, 545, 731, 1096, 1827, 2192, 2557, 2922, 3288, 3653]
    description: For how many days its logs are kept.
  waitUntilHealthy: { type: boolean, default: false, description: "Makes a deployment wait for the new containers, and fail if they do not start." }
  tags: { type: map, values: string, default: {}, description: The tags of everything in it. }

variables:
  hasDomain: ${$exists(inputs.domain)}
  hasDatabase: ${$exists(inputs.database)}
  memoryMb: >-
    ${($gb := inputs.memoryGb ?? inputs.cpus * 2;
    $most := $min([inputs.cpus * 8, 30]);
    $gb >= inputs.cpus * 2 and $gb <= $most and ($gb = 0.5 or $gb = $floor($gb)) ? $gb * 1024
    : $error('with ' & inputs.cpus & ' cpus, memoryGb must be a whole number from ' & $ceil(inputs.cpus * 2) & ' to ' & $most))}
  databaseVariables: >-
    ${hasDatabase ? {'DB_HOST': inputs.database.host, 'DB_PORT': $string(inputs.database.port), 'DB_NAME': inputs.database.name,
    'DB_USER': inputs.database.user} : {}}
  secrets: "${$merge([hasDatabase ? {'DB_PASSWORD': inputs.database.passwordArn} : {}, inputs.secrets])}"
  container:
    name: app
    image: ${inputs.image}
    essential: true
    portMappings: [{ containerPort: '${inputs.port}', hostPort: '${inputs.port}', protocol: tcp }]
    environment: "${[$each($merge([databaseVariables, inputs.environment]), function($value, $name) { {'name': $name, 'value': $value} })]}"
    secrets: "${[$each(secrets, function($arn, $name) { {'name': $name, 'valueFrom': $arn} })]}"
    logConfiguration:
      logDriver: awslogs
      options: { awslogs-group: '${logs.name}', awslogs-region: '${logs.region}', awslogs-stream-prefix: app }
  writeLogs: { actions: [logs:CreateLogStream, logs:PutLogEvents], resources: ['${logs.arn}:*'] }
  # An image in ECR is ACCOUNT.dkr.ecr.REGION.amazonaws.com/REPOSITORY:TAG. Any other needs no permission.
  pullImage: >-
    ${($parts := $match(inputs.image, /^(\d{12})\.dkr\.ecr\.([^.]+)\.[^\/]+\/([^:@]+)/)[0].groups ?? [];
    $count($parts) = 0 ? [] : [
      {'actions': ['ecr:GetAuthorizationToken'], 'resources': ['*']},
      {'actions': ['ecr:BatchCheckLayerAvailability', 'ecr:BatchGetImage', 'ecr:GetDownloadUrlForLayer'],
       'resources': ['arn:' & $split(logs.arn, ':')[1] & ':ecr:' & $parts[1] & ':' & $parts[0] & ':repository/' & $parts[2]]}
    ])}
  forward: { type: forward, target_group_arn: '${targets.arn}' }
  toHttps: { type: redirect, redirect: { protocol: HTTPS, port: '443', status_code: HTTP_301 } }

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
    properties: { name: '/ecs/${name.output}', retention_in_days: '${inputs.keepLogsDays}', tags: '${inputs.tags}' }
    options: { holdsData: false }

  # ECS starts the containers in this role. The code in them has the next one.
  startRole:
    type: std:AwsRole
    properties:
      service: ecs-tasks.amazonaws.com
      # What follows a secret's name in its ARN picks a part of the value, and has no place in a policy.
      reads: ${$map(secrets.*, function($arn) { $join($split($arn, ':', 7), ':') })}
      permissions: ${$append([writeLogs], pullImage)}
      tags: ${inputs.tags}
  role:
    type: std:AwsRole
    properties:
      service: ecs-tasks.amazonaws.com
      uses: ${inputs.uses}
      reads: ${inputs.reads}
      permissions: ${inputs.permissions}
      tags: ${inputs.tags}

  balancerFirewall:
    type: aws_security_group
    properties:
      { name_prefix: '${name.output}-balancer-', description: A load balancer, vpc_id: '${inputs.network.id}', tags: '${inputs.tags}' }
  balancerInbound:
    type: aws_vpc_security_group_ingress_rule
    forEach: "${hasDomain ? [80, 443] : [80]}"
    properties:
      security_group_id: ${balancerFirewall.id}
      ip_protocol: tcp
      from_port: ${each.value}
      to_port: ${each.value}
      cidr_ipv4: "${inputs.public ? '0.0.0.0/0' : inputs.network.range}"
      tags: ${inputs.tags}
  balancerOutbound:
    type: aws_vpc_security_group_egress_rule
    properties:
      <<: &port { ip_protocol: tcp, from_port: '${inputs.port}', to_port: '${inputs.port}', tags: '${inputs.tags}' }
      security_group_id: ${balancerFirewall.id}
      referenced_security_group_id: ${firewall.id}
  firewall:
    type: aws_security_group
    properties: { name_prefix: '${name.output}-', description: Containers, vpc_id: '${inputs.network.id}', tags: '${inputs.tags}' }
  inbound:
    type: aws_vpc_security_group_ingress_rule
    properties:
      <<: *port
      security_group_id: ${firewall.id}
      referenced_security_group_id: ${balancerFirewall.id}
  outbound:
    type: aws_vpc_security_group_egress_rule
    properties: { security_group_id: '${firewall.id}', ip_protocol: '-1', cidr_ipv4: 0.0.0.0/0, tags: '${inputs.tags}' }

  balancer:
    type: aws_lb
    properties:
      name: ${$replace(name.output, /^internal-/, 'in-')}
      internal: ${$not(inputs.public)}
      subnets: >-
        ${$not(inputs.public) ? inputs.network.privateSubnets
        : $count(inputs.network.publicSubnets) > 1 ? inputs.network.publicSubnets
        : $error('a public service needs a network with at least two publicSubnets')}
      security_groups: ['${balancerFirewall.id}']
      drop_invalid_header_fields: true
      tags: ${inputs.tags}
  targets:
    type: aws_lb_target_group
    properties:
      name: ${name.output}
      vpc_id: ${inputs.network.id}
      target_type: ip
      protocol: HTTP
      # ECS registers each container with its own port. Changing this one would replace the group while it is in use.
      port: 80
      deregistration_delay: '30'
      health_check: { path: '${inputs.healthPath}', matcher: 200-399, healthy_threshold: 2, interval: 15 }
      tags: ${inputs.tags}

  certificate:
    type: std:AwsCertificate
    when: ${hasDomain}
    properties: { domain: '${inputs.domain}', dnsZone: '${inputs.dnsZone ?? null}', tags: '${inputs.tags}' }
  https:
    type: aws_lb_listener
    when: ${hasDomain}
    properties:
      load_balancer_arn: ${balancer.arn}
      port: 443
      protocol: HTTPS
      ssl_policy: ELBSecurityPolicy-TLS13-1-2-2021-06
      certificate_arn: ${certificate.arn}
      default_action: ['${forward}']
      tags: ${inputs.tags}
  http:
    type: aws_lb_listener
    properties:
      load_balancer_arn: ${balancer.arn}
      port: 80
      protocol: HTTP
      default_action: ['${hasDomain ? toHttps : forward}']
      tags: ${inputs.tags}
    options: { dependsOn: [https] }
  record:
    type: aws_route53_record
    when: ${hasDomain}
    properties:
      zone_id: ${certificate.zoneId}
      name: ${inputs.domain}
      type: A
      alias: { name: '${balancer.dns_name}', zone_id: '${balancer.zone_id}', evaluate_target_health: false }

  cluster:
    type: aws_ecs_cluster
    properties: { name: '${name.output}', tags: '${inputs.tags}' }
  task:
    type: aws_ecs_task_definition
    properties:
      family: ${name.output}
      requires_compatibilities: [FARGATE]
      network_mode: awsvpc
      cpu: ${inputs.cpus * 1024}
      memory: ${memoryMb}
      execution_role_arn: ${startRole.arn}
      task_role_arn: ${role.arn}
      container_definitions: ${$toJson([container])}
      # Earlier revisions stay, so that ECS can go back to one when the new containers do not start.
      skip_destroy: true
      tags: ${inputs.tags}
  service:
    type: aws_ecs_service
    properties:
      name: ${name.output}
      cluster: ${cluster.arn}
      task_definition: ${task.arn}
      launch_type: FARGATE
      desired_count: ${inputs.copies}
      network_configuration:
        subnets: ${inputs.network.privateSubnets}
        security_groups: "${hasDatabase ? [firewall.id, inputs.database.securityGroup] : [firewall.id]}"
      load_balancer: [{ target_group_arn: '${targets.arn}', container_name: app, container_port: '${inputs.port}' }]
      health_check_grace_period_seconds: 60
      deployment_configuration: { strategy: ROLLING }
      deployment_circuit_breaker: { enable: true, rollback: true }
      wait_for_steady_state: ${inputs.waitUntilHealthy}
      propagate_tags: SERVICE
      tags: ${inputs.tags}
    options: { dependsOn: [http, startRole, role, inbound, outbound, balancerOutbound] }

outputs:
  url: "${hasDomain ? 'https://' & inputs.domain : 'http://' & balancer.dns_name}"
  name: ${service.name}
  role: ${role.name}
  logGroup: ${logs.name}
  securityGroup: ${firewall.id}
