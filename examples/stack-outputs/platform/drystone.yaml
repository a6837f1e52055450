name: platform
description: What all applications share

providers:
  aws:
    config:
      region: eu-west-1

resources:
  uploads:
    type: std:SecureBucket
  signing-key:
    type: random:Password

outputs:
  bucket: ${uploads.name}
  signingKey: ${signing-key.result}
