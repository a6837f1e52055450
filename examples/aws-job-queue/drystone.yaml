name: job-queue
description: A queue of jobs, the function that works through it, and a queue for the jobs that fail.

providers:
  aws:
    config:
      region: eu-west-1
      defaultTags: { project: job-queue }

resources:
  failed:
    type: AWS::SQS::Queue
    properties:
      MessageRetentionPeriod: 1209600 # 14 days

  jobs:
    type: AWS::SQS::Queue
    properties:
      VisibilityTimeout: 180
      RedrivePolicy:
        deadLetterTargetArn: ${failed.Arn}
        maxReceiveCount: 3

  role:
    type: AWS::IAM::Role
    properties:
      AssumeRolePolicyDocument:
        Version: '2012-10-17'
        Statement:
          - Effect: Allow
            Action: sts:AssumeRole
            Principal: { Service: lambda.amazonaws.com }
      ManagedPolicyArns:
        - arn:aws:iam::aws:policy/service-role/AWSLambdaBasicExecutionRole
      Policies:
        - PolicyName: read-jobs
          PolicyDocument:
            Version: '2012-10-17'
            Statement:
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
                Resource: ${jobs.Arn}

  worker:
    type: AWS::Lambda::Function
    properties:
      Role: ${role.Arn}
      Runtime: python3.13
      Handler: index.handle
      Timeout: 30
      Code:
        ZipFile: |
          def handle(event, context):
              for record in event["Records"]:
                  print(record["body"])

  trigger:
    type: AWS::Lambda::EventSourceMapping
    properties:
      EventSourceArn: ${jobs.Arn}
      FunctionName: ${worker.FunctionName}

outputs:
  queueUrl: ${jobs.QueueUrl}
  workerMemory: ${worker.MemorySize} # The program leaves it to AWS
