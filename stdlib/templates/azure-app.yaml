name: project
description: A web app with a private database

config:
  location: { default: westeurope, description: The Azure region }

providers:
  azure: { config: { location: "${config.location}" } }

# On Azure, the database and the app are charged by the hour.
resources:
  network:
    type: std:AzureNetwork

  database:
    type: std:AzureDatabase
    properties:
      network: ${network}
    options:
      protect: ${stack = 'prod'}

  # To see every property: drystone explain std:AzureWebApp
  web:
    type: std:AzureWebApp
    properties:
      folder: app
      runtime: node 22
      public: true
      network: ${network}
      database: ${database.connection} # Sets DB_HOST, DB_PORT, DB_NAME, DB_USER and DB_PASSWORD.

outputs:
  url: ${web.url}
