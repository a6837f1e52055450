name: network
description: A network and a container cluster from the Terraform AWS provider, beside a built-in table

config:
  region: { default: eu-west-1 }
  range: { default: 10.20.0.0/16, description: The addresses of the whole network }
  zones:
    type: map
    values: integer
    default: { a: 0, b: 1 }
    description: The letter of each zone, with the number of its part of the range
  ports: { type: list, items: integer, default: [443], description: Ports that are open inside the network }

variables:
  prefix: ${project}-${stack}

providers:
  aws:
    config:
      region: ${config.region}
  full-aws:
    source: terraform:hashicorp/aws
    version: ~> 6.46
    config:
      region: ${config.region}
      default_tags:
        tags: { project: '${project}' }

resources:
  vpc:
    type: aws_vpc
    properties:
      cidr_block: ${config.range}
      tags: { Name: '${prefix}' }

  subnets:
    type: aws_subnet
    forEach: ${config.zones}
    properties:
      vpc_id: ${vpc.id}
      availability_zone: ${config.region}${each.key}
      cidr_block: ${$cidrSubnet(config.range, 8, each.value)}

  firewall:
    type: aws_security_group
    properties:
      name: ${prefix}-app
      vpc_id: ${vpc.id}
      ingress: >
        ${$map(config.ports, function($port) {
          { 'protocol': 'tcp', 'from_port': $port, 'to_port': $port, 'cidr_blocks': [config.range] }
        })}

  task-role:
    type: aws_iam_role
    properties:
      name: ${prefix}-task
      assume_role_policy: >
        ${$toJson({
          'Version': '2012-10-17',
          'Statement': [
            { 'Effect': 'Allow', 'Action': 'sts:AssumeRole', 'Principal': { 'Service': 'ecs-tasks.amazonaws.com' } }
          ]
        })}

  jobs:
    type: aws_sqs_queue
    properties:
      name: ${prefix}-jobs
      visibility_timeout_seconds: 120

  cluster:
    type: aws_ecs_cluster
    properties:
      name: ${prefix}

  results:
    type: aws:dynamodb:Table
    properties:
      name: ${prefix}-results
      partitionKey: { name: job, type: string }
      tags:
        network: ${vpc.id}
        queue: ${jobs.arn}
        cluster: ${cluster.arn}

outputs:
  vpc: ${vpc.id}
  subnets: ${subnets.*.cidr_block}
  queue: ${jobs.url}
  role: ${task-role.arn}
