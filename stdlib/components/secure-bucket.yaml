description: An S3 bucket that is private, encrypted and versioned, and answers only over HTTPS.

inputs:
  name: { type: string, optional: true, description: "The bucket's name. If left out, a name is generated." }
  kmsKey: { type: string, optional: true, description: "The ARN of your own KMS key. If left out, S3 manages the key." }
  keepOldVersionsDays:
    { type: integer, default: 90, min: 1, description: For how many days a changed or deleted file can be restored. }
  expireAfterDays:
    { type: integer, optional: true, min: 1, description: "Deletes files after this many days. If left out, they are kept." }
  readers:
    type: list
    items: string
    default: []
    description: The ARNs of roles, users or accounts that may list and read its files.
  forceDestroy: { type: boolean, default: false, description: Deleting the bucket also deletes everything in it. }
  tags: { type: map, values: string, default: {}, description: "The bucket's tags." }

variables:
  everything: ['${bucket.arn}', '${bucket.arn}/*']
  onlyHttps:
    Sid: OnlyHttps
    Effect: Deny
    Principal: '*'
    Action: s3:*
    Resource: ${everything}
    Condition: { Bool: { aws:SecureTransport: false } }
  reading:
    Sid: Readers
    Effect: Allow
    Principal: { AWS: '${inputs.readers}' }
    Action: [s3:GetObject, s3:ListBucket]
    Resource: ${everything}

resources:
  bucket:
    type: aws:s3:Bucket
    properties:
      name: ${inputs.name ?? null}
      versioning: true
      blockPublicAccess: true
      encryption: "${$exists(inputs.kmsKey) ? 'kms' : 's3'}"
      kmsKey: ${inputs.kmsKey ?? null}
      lifecycleRules:
        - name: tidy
          expireAfterDays: ${inputs.expireAfterDays ?? null}
          deleteOldVersionsAfterDays: ${inputs.keepOldVersionsDays}
          abortUploadsAfterDays: 7
      forceDestroy: ${inputs.forceDestroy}
      tags: ${inputs.tags}

  policy:
    type: aws:s3:BucketPolicy
    properties:
      bucket: ${bucket.name}
      policy:
        Statement: "${$count(inputs.readers) > 0 ? [onlyHttps, reading] : [onlyHttps]}"

outputs:
  name: ${bucket.name}
  arn: ${bucket.arn}
  domainName: ${bucket.domainName}
