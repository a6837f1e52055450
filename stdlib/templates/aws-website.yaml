name: project
description: A website on HTTPS

config:
  region: { default: eu-west-1, description: The AWS region }

providers:
  aws: { config: { region: "${config.region}" } }

resources:
  # To see every property: drystone explain std:AwsWebsite
  site:
    type: std:AwsWebsite
    properties:
      folder: site
      # domain: www.example.com # The domain must be in Route 53.

outputs:
  url: ${site.url}
