name: services
description: A Pulumi program in Go, with the role and settings of each service
program: pulumi:.

config:
  replicas: { default: 2, description: How many copies of each service run. }

providers:
  aws:
    source: terraform:hashicorp/aws
    version: ~> 6.46
    config:
      region: eu-west-1
