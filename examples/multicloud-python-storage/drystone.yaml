name: storage
description: A Pulumi program in Python, with storage in three clouds
program: pulumi:.

config:
  datasets: { items: string, default: [orders, clicks, invoices], description: Each gets a bucket of its own. }
  otherClouds: { default: true, description: Whether to make the Google bucket and the Azure resource group. }

providers:
  aws:
    source: terraform:hashicorp/aws
    version: ~> 6.46
    config:
      region: eu-west-1
  google:
    source: terraform:hashicorp/google
    config:
      project: example-project
  azure:
    config:
      location: westeurope
