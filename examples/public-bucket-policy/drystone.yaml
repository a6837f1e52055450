name: reports
description: A policy that blocks a public bucket

config:
  public: { default: false, description: Whether the bucket may be opened to everyone }

providers:
  aws:
    config:
      region: eu-west-1

policies:
  private-buckets:
    types: [aws:s3:Bucket]
    require: ${resource.blockPublicAccess}
    message: Buckets stay private. Share a file with a signed link instead.

resources:
  reports:
    type: aws:s3:Bucket
    properties:
      blockPublicAccess: ${$not(config.public)}
