name: app
description: An application that builds on the platform

providers:
  aws:
    config:
      region: eu-west-1

lookups:
  platform:
    type: core:Stack
    properties:
      path: ../platform
      stack: ${stack}

resources:
  signing-key:
    type: aws:secretsmanager:Secret
    properties:
      description: Signs links to ${platform.outputs.bucket}
      value: ${platform.outputs.signingKey}

outputs:
  bucket: ${platform.outputs.bucket}
  signingKey: ${platform.outputs.signingKey}
