name: website
description: A Pulumi program in TypeScript, with a site for each language
program: pulumi:.

config:
  languages: { items: string, default: [en, de, fr], description: Each gets a site of its own. }

providers:
  aws:
    source: terraform:hashicorp/aws
    version: ~> 6.46
    config:
      region: eu-west-1
  random:
    source: terraform:hashicorp/random
