AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Keeps a table of records up to date from Glossline's events.

Parameters:
  EventBusName:
    Type: String
    Description: The Glossline stack's EventBusName output.
  ApiUrl:
    Type: String
    Description: Its ApiUrl output. A value that is too large for an event is read from there.
  ReaderPolicy:
    Type: String
    Description: Its ReaderPolicy output, which allows that read.

Resources:
  Rule:
    Type: AWS::Events::Rule
    Properties:
      EventBusName: !Ref EventBusName
      EventPattern:
        source: [glossline]
        detail-type:
          - TranslationCompleted
          - ExtractionCompleted
          - RecordCorrected
          - TranslationFailed
          - ExtractionFailed
          - RecordSkipped
          - RecordStatusChanged
          - RecordErased
      Targets:
        - Id: queue
          Arn: !GetAtt Queue.Arn
          DeadLetterConfig: {Arn: !GetAtt DeadLetters.Arn}

  Queue:
    Type: AWS::SQS::Queue
    Properties:
      VisibilityTimeout: 360  # Six times the handler's timeout.
      MessageRetentionPeriod: 345600
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 5}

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
            Principal: {Service: events.amazonaws.com}
            Action: sqs:SendMessage
            Resource: "*"  # In a queue's policy, that queue.
            Condition:
              ArnEquals: {aws:SourceArn: !GetAtt Rule.Arn}

  Handler:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: src
      Handler: app.handler
      Runtime: python3.13
      Architectures: [arm64]
      MemorySize: 512
      Timeout: 60
      Layers: [!Ref Library]
      Environment:
        Variables:
          TABLE: !Ref Table
          GLOSSLINE_URL: !Ref ApiUrl
      Policies:
        - !Ref ReaderPolicy
        - Statement:
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:PutItem]
              Resource: !GetAtt Table.Arn
      Events:
        Messages:
          Type: SQS
          Properties:
            Queue: !GetAtt Queue.Arn
            BatchSize: 10
            FunctionResponseTypes: [ReportBatchItemFailures]

  Library:
    Type: AWS::Serverless::LayerVersion
    Properties:
      ContentUri: layer  # README.md says how to install glossline there.
      RetentionPolicy: Delete

  Table:
    Type: AWS::DynamoDB::Table
    Properties:
      BillingMode: PAY_PER_REQUEST
      AttributeDefinitions:
        - {AttributeName: id, AttributeType: S}
        - {AttributeName: type, AttributeType: S}
      KeySchema:
        - {AttributeName: id, KeyType: HASH}
        - {AttributeName: type, KeyType: RANGE}

Outputs:
  Table:
    Value: !Ref Table
  DeadLetters:
    Description: Events that could not be applied. Redrive them once the cause is fixed.
    Value: !Ref DeadLetters
