name: project
description: A container service with a database, in a network of its own

config:
  region: { default: eu-west-1, description: The AWS region }
  image: { default: "public.ecr.aws/docker/library/nginx:1.28", description: The image to run }

providers:
  aws: { config: { region: "${config.region}" } }

# On AWS, the NAT gateway, the database, the load balancer and the containers are all charged by the hour.
resources:
  network:
    type: std:AwsNetwork

  database:
    type: std:AwsDatabase
    properties:
      network: ${network}
      engine: postgres
    options:
      protect: ${stack = 'prod'}

  # To see every property: drystone explain std:AwsContainerService
  web:
    type: std:AwsContainerService
    properties:
      network: ${network}
      image: ${config.image}
      port: 80
      public: true
      # domain: app.example.com # Serves HTTPS. The domain must be in Route 53.
      database: ${database.connection} # Sets DB_HOST, DB_PORT, DB_NAME, DB_USER and DB_PASSWORD.

outputs:
  url: ${web.url}
