name: project
description: A Cloud Run service with a private database

config:
  region: { default: europe-west1, description: The Google Cloud region }
  image: { default: us-docker.pkg.dev/cloudrun/container/hello, description: The image to run }

providers:
  gcp: { config: { location: "${config.region}" } }

# On Google Cloud, the database is charged by the hour, and the service while it answers requests.
resources:
  network:
    type: std:GoogleNetwork

  database:
    type: std:GoogleDatabase
    properties:
      network: ${network}
      engine: postgres
    options:
      protect: ${stack = 'prod'}

  # To see every property: drystone explain std:GoogleService
  web:
    type: std:GoogleService
    properties:
      image: ${config.image}
      public: true
      network: ${network}
      database: ${database.connection} # Sets DB_HOST, DB_PORT, DB_NAME, DB_USER and DB_PASSWORD.

outputs:
  url: ${web.url}
