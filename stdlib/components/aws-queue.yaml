description: An encrypted queue on AWS (SQS), with a second queue for the messages that keep failing.

providers:
  aws: { source: terraform:hashicorp/aws, version: "~> 6.21" }

inputs:
  retryAfterSeconds:
    type: integer
    default: 180
    min: 1
    max: 43200
    description: >-
      How long a reader has for a message before it is handed out again. It must be at least the timeoutSeconds of a
      function that reads the queue, and AWS advises six times that.
  attempts:
    { type: integer, default: 5, min: 1, max: 1000, description: How often a message is tried before it counts as failed. }
  keepDays: { type: integer, default: 4, min: 1, max: 14, description: For how many days a message waits for a reader. }
  tags: { type: map, values: string, default: {}, description: The tags of both queues. }

resources:
  # The start of the real names. It is kept from the first deployment, so that a rename with an alias replaces nothing.
  name:
    type: core:Value
    properties:
      input: >-
        ${($words := $replace($lowercase(project & '-' & stack & '-' & component.name), /[^a-z0-9]+/, '-');
        $replace($substring($words, 0, 23), /-$/, '') & '-' & $substring($sha256(project & '/' & stack & '/' & component.address), 0, 8))}
    options: { ignoreChanges: [input] }

  failed:
    type: aws_sqs_queue
    properties:
      name: ${name.output}-failed
      message_retention_seconds: ${14 * 86400}
      sqs_managed_sse_enabled: true
      tags: ${inputs.tags}

  queue:
    type: aws_sqs_queue
    properties:
      name: ${name.output}
      visibility_timeout_seconds: ${inputs.retryAfterSeconds}
      message_retention_seconds: ${inputs.keepDays * 86400}
      sqs_managed_sse_enabled: true
      tags: ${inputs.tags}

  retries:
    type: aws_sqs_queue_redrive_policy
    properties:
      queue_url: ${queue.url}
      redrive_policy: "${$toJson({'deadLetterTargetArn': failed.arn, 'maxReceiveCount': inputs.attempts})}"

outputs:
  name: ${queue.name}
  arn: ${queue.arn}
  url: ${queue.url}
  failedArn: ${failed.arn}
  failedUrl: ${failed.url}
