name: file-share
description: A private place for files

config:
  purpose:
    default: Shared files
    min: 3
    max: 80
    description: What the share is for.
  folders:
    type: list
    items: { type: string, pattern: '^[a-z0-9-]+$', message: 'Use small letters, digits and -.' }
    default: [incoming]
    max: 10
    description: The folders that it starts with.
  restoreDays:
    type: integer
    default: 30
    allowed: [7, 30, 90]
    description: For how many days a changed or deleted file can be restored.
  region:
    default: eu-central-1
    description: Where the files are kept.

providers:
  aws:
    config:
      region: ${config.region}

resources:
  files:
    type: std:SecureBucket
    properties:
      keepOldVersionsDays: ${config.restoreDays}
      forceDestroy: true

  notes:
    type: aws:s3:Object
    forEach: ${config.folders}
    properties:
      bucket: ${files.name}
      key: ${each.key}/about.txt
      content: ${config.purpose}

outputs:
  address: s3://${files.name}
