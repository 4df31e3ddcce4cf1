AWSTemplateFormatVersion: "2010-09-09"
Description: Posts Glossline's events about one service's records to an HTTPS endpoint.

Parameters:
  EventBusName:
    Type: String
    Description: The Glossline stack's EventBusName output.
  Service:
    Type: String
    Default: job-board
    Description: Only this service's records leave AWS.
  Endpoint:
    Type: String
    AllowedPattern: https://.+
  KeySecret:
    Type: String
    Description: The name of a Secrets Manager secret whose text is sent as X-Api-Key.

Resources:
  Connection:
    Type: AWS::Events::Connection
    Properties:
      AuthorizationType: API_KEY
      AuthParameters:
        ApiKeyAuthParameters:
          ApiKeyName: X-Api-Key
          ApiKeyValue: !Sub "{{resolve:secretsmanager:${KeySecret}}}"

  Destination:
    Type: AWS::Events::ApiDestination
    Properties:
      ConnectionArn: !GetAtt Connection.Arn
      HttpMethod: POST
      InvocationEndpoint: !Ref Endpoint
      InvocationRateLimitPerSecond: 50

  Rule:
    Type: AWS::Events::Rule
    Properties:
      EventBusName: !Ref EventBusName
      EventPattern:
        source: [glossline]
        detail:
          service: [!Ref Service]
          version: [{exists: true}]
      Targets:
        - Id: endpoint
          Arn: !GetAtt Destination.Arn
          RoleArn: !GetAtt Role.Arn
          DeadLetterConfig: {Arn: !GetAtt DeadLetters.Arn}

  Role:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: events.amazonaws.com}
            Action: sts:AssumeRole
      Policies:
        - PolicyName: invoke
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: events:InvokeApiDestination
                Resource: !GetAtt Destination.Arn

  DeadLetters:
    Type: AWS::SQS::Queue
    Properties:
      MessageRetentionPeriod: 1209600

  QueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref DeadLetters]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: events.amazonaws.com}
            Action: sqs:SendMessage
            Resource: !GetAtt DeadLetters.Arn
            Condition:
              ArnEquals: {aws:SourceArn: !GetAtt Rule.Arn}

Outputs:
  DeadLetters:
    Description: Events that the endpoint did not take.
    Value: !Ref DeadLetters
