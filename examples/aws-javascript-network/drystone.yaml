name: network
description: A Pulumi program in JavaScript, with a subnet in each zone
program: pulumi:.

config:
  ports: { items: integer, default: [443], description: Ports that are open inside the network. }

providers:
  aws:
    source: terraform:hashicorp/aws
    version: ~> 6.46
    config:
      region: eu-west-1
