config:
  region: eu-central-1
