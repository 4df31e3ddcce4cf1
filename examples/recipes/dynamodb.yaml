AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Saves each change of a DynamoDB table in Glossline.

Parameters:
  EventBusName:
    Type: String
    Description: The Glossline stack's EventBusName output.
  CallerPolicy:
    Type: String
    Description: Its CallerPolicy output.
  StreamArn:
    Type: String
    Description: Your table's stream, with the view type NEW_AND_OLD_IMAGES.

Resources:
  Handler:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: src
      Handler: recipes.from_dynamodb.handler
      Runtime: python3.13
      Architectures: [arm64]
      MemorySize: 256
      Timeout: 60
      Environment:
        Variables:
          GLOSSLINE_BUS: !Ref EventBusName
      Policies:
        - !Ref CallerPolicy
        - Statement:
            - Effect: Allow
              Action: [s3:PutObject, s3:ListBucket]
              Resource: [!GetAtt Unsent.Arn, !Sub "${Unsent.Arn}/*"]
      Events:
        Changes:
          Type: DynamoDB
          Properties:
            Stream: !Ref StreamArn
            StartingPosition: TRIM_HORIZON
            BatchSize: 100
            FunctionResponseTypes: [ReportBatchItemFailures]
            # Without a limit, one change that can never be sent blocks its shard for a day.
            MaximumRecordAgeInSeconds: 21600
            DestinationConfig:
              OnFailure: {Destination: !GetAtt Unsent.Arn}

  # A bucket receives the changes themselves. A queue would get only their places in the stream.
  Unsent:
    Type: AWS::S3::Bucket

Outputs:
  Unsent:
    Description: Changes that could not be sent within six hours.
    Value: !Ref Unsent
