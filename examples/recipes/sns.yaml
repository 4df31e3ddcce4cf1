AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Saves in Glossline the changes that a service publishes to an SNS topic.

Parameters:
  EventBusName:
    Type: String
    Description: The Glossline stack's EventBusName output.
  CallerPolicy:
    Type: String
    Description: Its CallerPolicy output.
  TopicArn:
    Type: String
    Description: Your standard topic.

Resources:
  Subscription:
    Type: AWS::SNS::Subscription
    DependsOn: QueuePolicy
    Properties:
      TopicArn: !Ref TopicArn
      Protocol: sqs
      Endpoint: !GetAtt Queue.Arn
      RawMessageDelivery: true
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn}

  Queue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 360  # Six times the handler's timeout.
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 10}

  DeadLetters:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600

  QueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref Queue, !Ref DeadLetters]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: sns.amazonaws.com}
            Action: sqs:SendMessage
            Resource: "*"  # In a queue's policy, that queue.
            Condition:
              ArnEquals: {aws:SourceArn: !Ref TopicArn}

  Handler:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: src
      Handler: recipes.from_sns.handler
      Runtime: python3.13
      Architectures: [arm64]
      MemorySize: 256
      Timeout: 60
      Environment:
        Variables:
          GLOSSLINE_BUS: !Ref EventBusName
      Policies:
        - !Ref CallerPolicy
      Events:
        Messages:
          Type: SQS
          Properties:
            Queue: !GetAtt Queue.Arn
            BatchSize: 10
            FunctionResponseTypes: [ReportBatchItemFailures]

Outputs:
  DeadLetters:
    Description: Messages that could not be sent. Redrive them once the cause is fixed.
    Value: !Ref DeadLetters
