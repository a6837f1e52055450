name: project
description: A website on HTTPS

config:
  location: { default: westeurope, description: The Azure region }

providers:
  azure: { config: { location: "${config.location}" } }

resources:
  # To see every property: drystone explain std:AzureWebsite
  site:
    type: std:AzureWebsite
    properties:
      folder: site

outputs:
  url: ${site.url}
