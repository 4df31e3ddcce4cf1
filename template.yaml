AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: Glossline fills in saved records' translations and typed fields with a language model.

Parameters:
  EventBusName:
    Type: String
    Default: ""
    AllowedPattern: '[\w.-]*'
    Description: The name of an existing event bus. Left empty, the stack makes its own.
  Alarms:
    Type: String
    Default: essential
    AllowedValues: ["true", essential, "false"]
    Description: >-
      True makes every alarm and the dashboard, as production needs. Essential makes only the alarms
      for a save that may be lost, or work that has stopped.
  QualityAlarmShare:
    Type: Number
    Default: 0.3
    MinValue: 0
    MaxValue: 1
    Description: The share of doubted, repaired and failed values above which QualityAlarm is raised.
  AlarmEmail:
    Type: String
    Default: ""
    AllowedPattern: '(\S+@\S+)?'
    Description: An address to subscribe to the alarms.
  ReviewPage:
    Type: String
    Default: none
    AllowedValues: [none, cognito, oidc]
    Description: Serves the review page to editors, who sign in with Cognito or your own provider.
  OidcSecretArn:
    Type: String
    Default: ""
    AllowedPattern: '(arn:[\w-]+:secretsmanager:[\w-]+:\d{12}:secret:[\w/+=.@-]+)?'
    Description: For ReviewPage=oidc, a secret whose JSON has issuer, client_id and client_secret.
  IngestConcurrency:
    Type: Number
    Default: 2
    MinValue: 2
    Description: Most invocations at once for upstream events. Each takes ten.
  LiveConcurrency:
    Type: Number
    Default: 5
    MinValue: 2
    Description: Most invocations at once for each task's live queue.
  BulkConcurrency:
    Type: Number
    Default: 2
    MinValue: 2
    Description: Most invocations at once for each task's bulk queue.
  SweepTarget:
    Type: Number
    Default: 2000
    MinValue: 10
    Description: How deep the sweep fills a queue, and so the most bulk records started each minute.
  MaxReceives:
    Type: Number
    Default: 200
    MinValue: 1
    # 500 visibility timeouts must fit in the 12 days that a queue keeps a message.
    MaxValue: 500
    Description: Deliveries before a message goes to its dead-letter queue. Waiting uses them up.
  TimeScale:
    Type: String
    Default: "1"
    AllowedPattern: 1|0\.\d*[1-9]\d*
    Description: Multiplies every backoff. Below 1 only for tests.
  LogRetentionDays:
    Type: Number
    Default: 30
    AllowedValues: [1, 7, 14, 30, 90, 180, 365]
  Tracing:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: True sends traces to X-Ray, and keeps Lambda's own report of each invocation.
  KmsKeyArn:
    Type: String
    Default: ""
    # No alias: EventBridge and S3 cannot deliver to a queue under alias/aws/sqs.
    AllowedPattern: '(arn:[\w-]+:kms:[\w-]+:\d{12}:key/[\w-]+)?'
    Description: >-
      Your own key, for the tables, buckets, queues, bus, logs and functions. Its policy must allow
      events.amazonaws.com, s3.amazonaws.com and logs.REGION.amazonaws.com.
  SubnetIds:
    Type: String
    Default: ""
    AllowedPattern: '(subnet-\w+(,subnet-\w+)*)?'
    Description: Private subnets for the functions, joined by commas.
  SecurityGroupIds:
    Type: String
    Default: ""
    AllowedPattern: '(sg-\w+(,sg-\w+)*)?'
    Description: The functions' security groups, joined by commas.
  PermissionsBoundaryArn:
    Type: String
    Default: ""
    AllowedPattern: '(arn:[\w-]+:iam::\w+:policy/\S+)?'
    Description: The permissions boundary of every role.

Rules:
  OwnProviderNeedsItsSecret:
    RuleCondition: !Equals [!Ref ReviewPage, oidc]
    Assertions:
      - AssertDescription: ReviewPage=oidc needs OidcSecretArn.
        Assert: !Not [!Equals [!Ref OidcSecretArn, ""]]
  SubnetsGoWithSecurityGroups:
    Assertions:
      - AssertDescription: Set both SubnetIds and SecurityGroupIds, or neither.
        Assert: !Or
          - !And [!Equals [!Ref SubnetIds, ""], !Equals [!Ref SecurityGroupIds, ""]]
          - !And [!Not [!Equals [!Ref SubnetIds, ""]], !Not [!Equals [!Ref SecurityGroupIds, ""]]]

Conditions:
  OwnBus: !Equals [!Ref EventBusName, ""]
  DefaultBus: !Equals [!Ref EventBusName, default]
  WithAlarms: !Equals [!Ref Alarms, "true"]
  WithEssentialAlarms: !Not [!Equals [!Ref Alarms, "false"]]
  WithTracing: !Equals [!Ref Tracing, "true"]
  MailAlarms: !Not [!Equals [!Ref AlarmEmail, ""]]
  WithKey: !Not [!Equals [!Ref KmsKeyArn, ""]]
  EncryptedBus: !And [!Condition OwnBus, !Condition WithKey]
  EncryptedBusAlarm: !And [!Condition EncryptedBus, !Condition WithEssentialAlarms]
  InVpc: !And [!Not [!Equals [!Ref SubnetIds, ""]], !Not [!Equals [!Ref SecurityGroupIds, ""]]]
  WithBoundary: !Not [!Equals [!Ref PermissionsBoundaryArn, ""]]
  WithPage: !Not [!Equals [!Ref ReviewPage, none]]
  WithCognito: !Equals [!Ref ReviewPage, cognito]

Globals:
  Function:
    Runtime: python3.13
    Architectures: [arm64]
    Handler: app.handler
    Layers: [!Ref CommonLayer]
    Tracing: !If [WithTracing, Active, PassThrough]
    KmsKeyArn: !If [WithKey, !Ref KmsKeyArn, !Ref AWS::NoValue]
    PermissionsBoundary: !If [WithBoundary, !Ref PermissionsBoundaryArn, !Ref AWS::NoValue]
    VpcConfig: !If
      - InVpc
      - SubnetIds: !Split [",", !Ref SubnetIds]
        SecurityGroupIds: !Split [",", !Ref SecurityGroupIds]
      - !Ref AWS::NoValue
    LoggingConfig:
      LogGroup: !Ref Logs
      LogFormat: JSON
      # Under WARN, Lambda logs an invocation only if it fails or times out.
      SystemLogLevel: !If [WithTracing, INFO, WARN]
    Environment:
      Variables:
        GLOSSLINE_STACK: !Ref AWS::StackName
        GLOSSLINE_RECORDS_TABLE: !Ref RecordsTable
        GLOSSLINE_FAILURES_TABLE: !Ref FailuresTable
        GLOSSLINE_MEMORY_TABLE: !Ref MemoryTable
        GLOSSLINE_USAGE_TABLE: !Ref UsageTable
        GLOSSLINE_VALUES_BUCKET: !Ref ValuesBucket
        GLOSSLINE_IMPORT_BUCKET: !Ref ImportBucket
        GLOSSLINE_BUS: !If [OwnBus, !GetAtt Bus.Name, !Ref EventBusName]
        GLOSSLINE_QUEUE_INGEST: !Ref IngestQueue
        GLOSSLINE_QUEUE_INGEST_UNGROUPED: !Ref IngestUngroupedQueue
        GLOSSLINE_QUEUE_TRANSLATE: !Ref TranslateQueue
        GLOSSLINE_QUEUE_TRANSLATE_BULK: !Ref TranslateBulkQueue
        GLOSSLINE_QUEUE_EXTRACT: !Ref ExtractQueue
        GLOSSLINE_QUEUE_EXTRACT_BULK: !Ref ExtractBulkQueue
        GLOSSLINE_QUEUE_EXTRACT_FILES: !Ref ExtractFilesQueue
        GLOSSLINE_QUEUE_IMPORT: !Ref ImportQueue
        GLOSSLINE_QUEUE_INGEST_DLQ: !Ref IngestDlq
        GLOSSLINE_QUEUE_TRANSLATE_DLQ: !Ref TranslateDlq
        GLOSSLINE_QUEUE_EXTRACT_DLQ: !Ref ExtractDlq
        GLOSSLINE_QUEUE_IMPORT_DLQ: !Ref ImportDlq
        GLOSSLINE_QUEUE_ANNOUNCE_DLQ: !Ref AnnounceDlq
        GLOSSLINE_SWEEP_TARGET: !Ref SweepTarget
        GLOSSLINE_TIME_SCALE: !Ref TimeScale
        # Without these, each thread keeps the memory that it has freed, and so does a large text.
        MALLOC_ARENA_MAX: "1"
        MALLOC_MMAP_THRESHOLD_: "262144"
        # Never deployed. `sam local` sets only the variables that the template names.
        GLOSSLINE_ENGINE: !Ref AWS::NoValue
        AWS_ENDPOINT_URL: !Ref AWS::NoValue

Resources:
  # Layers. Every function has the common one, and names each other layer that it loads.
  # The folder layers/NAME is built from the dependency group layer-NAME in pyproject.toml.

  CommonLayer:
    Type: AWS::Serverless::LayerVersion
    Properties:
      Description: The glossline package, its locked dependencies and the checked configuration.
      ContentUri: layers/common
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [arm64]
      RetentionPolicy: Delete
    Metadata:
      BuildMethod: makefile
      BuildArchitecture: arm64
      WorkingDirectory: .

  DetectorLayer:
    Type: AWS::Serverless::LayerVersion
    Properties:
      Description: The language detector, with numpy.
      ContentUri: layers/detector
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [arm64]
      RetentionPolicy: Delete
    Metadata:
      BuildMethod: makefile
      BuildArchitecture: arm64
      WorkingDirectory: .

  ModelsLayer:
    Type: AWS::Serverless::LayerVersion
    Properties:
      Description: The clients that call language models.
      ContentUri: layers/models
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [arm64]
      RetentionPolicy: Delete
    Metadata:
      BuildMethod: makefile
      BuildArchitecture: arm64
      WorkingDirectory: .

  ReadingLayer:
    Type: AWS::Serverless::LayerVersion
    Properties:
      Description: The readers of PDFs and pictures.
      ContentUri: layers/reading
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [arm64]
      RetentionPolicy: Delete
    Metadata:
      BuildMethod: makefile
      BuildArchitecture: arm64
      WorkingDirectory: .

  Api:
    Type: AWS::Serverless::Api
    Properties:
      Name: !Ref AWS::StackName
      StageName: v1
      OpenApiVersion: "3.0.1"
      EndpointConfiguration: {Type: REGIONAL}
      TracingEnabled: !If [WithTracing, true, false]
      Auth:
        DefaultAuthorizer: AWS_IAM
        InvokeRole: NONE

  Logs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogRetentionDays
      KmsKeyId: !If [WithKey, !Ref KmsKeyArn, !Ref AWS::NoValue]

  # Storage

  RecordsTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      SSESpecification:
        !If [WithKey, {SSEEnabled: true, SSEType: KMS, KMSMasterKeyId: !Ref KmsKeyArn}, !Ref AWS::NoValue]
      AttributeDefinitions:
        - {AttributeName: record, AttributeType: S}
        - {AttributeName: type, AttributeType: S}
        - {AttributeName: id, AttributeType: S}
        - {AttributeName: type_status, AttributeType: S}
        - {AttributeName: due_lane, AttributeType: S}
        - {AttributeName: due_at, AttributeType: N}
      KeySchema:
        - {AttributeName: record, KeyType: HASH}
      GlobalSecondaryIndexes:
        - IndexName: by-type
          KeySchema:
            - {AttributeName: type, KeyType: HASH}
            - {AttributeName: id, KeyType: RANGE}
          Projection: {ProjectionType: KEYS_ONLY}
        - IndexName: by-status
          KeySchema:
            - {AttributeName: type_status, KeyType: HASH}
            - {AttributeName: id, KeyType: RANGE}
          Projection: {ProjectionType: KEYS_ONLY}
        - IndexName: by-due
          KeySchema:
            - {AttributeName: due_lane, KeyType: HASH}
            - {AttributeName: due_at, KeyType: RANGE}
          Projection: {ProjectionType: INCLUDE, NonKeyAttributes: [due_tasks, open_since]}
      StreamSpecification: {StreamViewType: NEW_AND_OLD_IMAGES}
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}

  FailuresTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      SSESpecification:
        !If [WithKey, {SSEEnabled: true, SSEType: KMS, KMSMasterKeyId: !Ref KmsKeyArn}, !Ref AWS::NoValue]
      AttributeDefinitions:
        - {AttributeName: record, AttributeType: S}
        - {AttributeName: cause, AttributeType: S}
      KeySchema:
        - {AttributeName: record, KeyType: HASH}
        - {AttributeName: cause, KeyType: RANGE}
      TimeToLiveSpecification: {AttributeName: expires_at, Enabled: true}

  MemoryTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      SSESpecification:
        !If [WithKey, {SSEEnabled: true, SSEType: KMS, KMSMasterKeyId: !Ref KmsKeyArn}, !Ref AWS::NoValue]
      AttributeDefinitions:
        - {AttributeName: entry, AttributeType: S}
        - {AttributeName: origin, AttributeType: S}
      KeySchema:
        - {AttributeName: entry, KeyType: HASH}
      GlobalSecondaryIndexes:
        - IndexName: by-origin
          KeySchema:
            - {AttributeName: origin, KeyType: HASH}
          Projection: {ProjectionType: KEYS_ONLY}
      TimeToLiveSpecification: {AttributeName: expires_at, Enabled: true}

  UsageTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      SSESpecification:
        !If [WithKey, {SSEEnabled: true, SSEType: KMS, KMSMasterKeyId: !Ref KmsKeyArn}, !Ref AWS::NoValue]
      AttributeDefinitions:
        - {AttributeName: shard, AttributeType: S}
        - {AttributeName: account, AttributeType: S}
      KeySchema:
        - {AttributeName: shard, KeyType: HASH}
        - {AttributeName: account, KeyType: RANGE}

  ValuesBucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      BucketEncryption: !If
        - WithKey
        - ServerSideEncryptionConfiguration:
            - BucketKeyEnabled: true
              ServerSideEncryptionByDefault: {SSEAlgorithm: "aws:kms", KMSMasterKeyID: !Ref KmsKeyArn}
        - !Ref AWS::NoValue
      # A backup of the records table, up to 35 days old, may name a value that has been replaced.
      VersioningConfiguration: {Status: Enabled}
      LifecycleConfiguration:
        Rules:
          - Id: replaced-values
            Status: Enabled
            NoncurrentVersionExpiration: {NoncurrentDays: 36}
            ExpiredObjectDeleteMarker: true
          - {Id: replaced-files, Status: Enabled, Prefix: files/replaced/, ExpirationInDays: 37}
          - {Id: import-progress, Status: Enabled, Prefix: imports/, ExpirationInDays: 30}

  ImportBucket:
    Type: AWS::S3::Bucket
    DependsOn: ImportQueuePolicy
    Properties:
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      BucketEncryption: !If
        - WithKey
        - ServerSideEncryptionConfiguration:
            - BucketKeyEnabled: true
              ServerSideEncryptionByDefault: {SSEAlgorithm: "aws:kms", KMSMasterKeyID: !Ref KmsKeyArn}
        - !Ref AWS::NoValue
      # A file dropped again under the same name must not cut short the import of the first.
      VersioningConfiguration: {Status: Enabled}
      LifecycleConfiguration:
        Rules:
          - Id: never-imported
            Status: Enabled
            ExpirationInDays: 14
            NoncurrentVersionExpiration: {NoncurrentDays: 14}
            AbortIncompleteMultipartUpload: {DaysAfterInitiation: 1}
      NotificationConfiguration:
        QueueConfigurations:
          - {Event: "s3:ObjectCreated:*", Queue: !GetAtt ImportQueue.Arn}

  # Events and queues. A visibility timeout is six times its function's timeout. What a rule
  # cannot deliver goes to the consumer's own dead-letter queue, so one redrive covers both.
  # A queue keeps a message for 12 days, so that it reaches that queue before it expires.

  Bus:
    Type: AWS::Events::EventBus
    Condition: OwnBus
    Properties:
      Name: !Ref AWS::StackName
      KmsKeyIdentifier: !If [WithKey, !Ref KmsKeyArn, !Ref AWS::NoValue]
      DeadLetterConfig: !If [EncryptedBus, {Arn: !GetAtt BusDlq.Arn}, !Ref AWS::NoValue]

  # Takes the events that the bus cannot decrypt, so it must not depend on the same key.
  BusDlq:
    Type: AWS::SQS::Queue
    Condition: EncryptedBus
    Properties:
      QueueName: !Sub ${AWS::StackName}-bus-dlq
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  BusDlqPolicy:
    Type: AWS::SQS::QueuePolicy
    Condition: EncryptedBus
    Properties:
      Queues: [!Ref BusDlq]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: events.amazonaws.com}
            Action: sqs:SendMessage
            Resource: !GetAtt BusDlq.Arn
            Condition:
              ArnEquals:
                aws:SourceArn: !GetAtt Bus.Arn

  IngestRule:
    Type: AWS::Events::Rule
    Properties:
      EventBusName: !If [OwnBus, !GetAtt Bus.Name, !Ref EventBusName]
      EventPattern:
        detail-type: [RecordSubmitted, RecordDeleted]
      Targets:
        - Id: queue
          Arn: !GetAtt IngestQueue.Arn
          # A group makes the queue fair. Every event has a source; `detail.service` is optional.
          SqsParameters: {MessageGroupId: $.source}
          DeadLetterConfig:
            Arn: !GetAtt IngestUngroupedQueue.Arn

  IngestQueue:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub ${AWS::StackName}-ingest
      SqsManagedSseEnabled: !If [WithKey, false, true]
      KmsMasterKeyId: !If [WithKey, !Ref KmsKeyArn, !Ref AWS::NoValue]
      VisibilityTimeout: 180
      MessageRetentionPeriod: 1036800
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt IngestDlq.Arn
        maxReceiveCount: !Ref MaxReceives

  # SQS refuses a source as a group if it has a space, is not ASCII or is over 100 characters long.
  # The bus then puts the event here, with no group, and it is applied like any other.
  IngestUngroupedQueue:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub ${AWS::StackName}-ingest-ungrouped
      SqsManagedSseEnabled: !If [WithKey, false, true]
      KmsMasterKeyId: !If [WithKey, !Ref KmsKeyArn, !Ref AWS::NoValue]
      VisibilityTimeout: 180
      MessageRetentionPeriod: 1036800
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt IngestDlq.Arn
        maxReceiveCount: !Ref MaxReceives

  IngestDlq:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub ${AWS::StackName}-ingest-dlq
      SqsManagedSseEnabled: !If [WithKey, false, true]
      KmsMasterKeyId: !If [WithKey, !Ref KmsKeyArn, !Ref AWS::NoValue]
      MessageRetentionPeriod: 1209600

  IngestQueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref IngestQueue, !Ref IngestUngroupedQueue]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: events.amazonaws.com}
            Action: sqs:SendMessage
            Resource: "*"
            Condition:
              ArnEquals:
                aws:SourceArn: [!GetAtt IngestRule.Arn]

  TranslateRule:
    Type: AWS::Events::Rule
    Properties:
      EventBusName: !If [OwnBus, !GetAtt Bus.Name, !Ref EventBusName]
      EventPattern:
        source: [glossline]
        detail-type: [TranslationRequested]
        detail: {lane: [live]}
      Targets:
        - Id: queue
          Arn: !GetAtt TranslateQueue.Arn
          SqsParameters: {MessageGroupId: $.detail.group}
          DeadLetterConfig:
            Arn: !GetAtt TranslateDlq.Arn

  TranslateQueue:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub ${AWS::StackName}-translate
      SqsManagedSseEnabled: !If [WithKey, false, true]
      KmsMasterKeyId: !If [WithKey, !Ref KmsKeyArn, !Ref AWS::NoValue]
      VisibilityTimeout: 1800
      MessageRetentionPeriod: 1036800
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt TranslateDlq.Arn
        maxReceiveCount: !Ref MaxReceives

  TranslateBulkRule:
    Type: AWS::Events::Rule
    Properties:
      EventBusName: !If [OwnBus, !GetAtt Bus.Name, !Ref EventBusName]
      EventPattern:
        source: [glossline]
        detail-type: [TranslationRequested]
        detail: {lane: [bulk]}
      Targets:
        - Id: queue
          Arn: !GetAtt TranslateBulkQueue.Arn
          SqsParameters: {MessageGroupId: $.detail.group}
          DeadLetterConfig:
            Arn: !GetAtt TranslateDlq.Arn

  TranslateBulkQueue:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub ${AWS::StackName}-translate-bulk
      SqsManagedSseEnabled: !If [WithKey, false, true]
      KmsMasterKeyId: !If [WithKey, !Ref KmsKeyArn, !Ref AWS::NoValue]
      VisibilityTimeout: 1800
      MessageRetentionPeriod: 1036800
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt TranslateDlq.Arn
        maxReceiveCount: !Ref MaxReceives

  TranslateDlq:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub ${AWS::StackName}-translate-dlq
      SqsManagedSseEnabled: !If [WithKey, false, true]
      KmsMasterKeyId: !If [WithKey, !Ref KmsKeyArn, !Ref AWS::NoValue]
      MessageRetentionPeriod: 1209600

  TranslateQueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref TranslateQueue, !Ref TranslateBulkQueue, !Ref TranslateDlq]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: events.amazonaws.com}
            Action: sqs:SendMessage
            Resource: "*"
            Condition:
              ArnEquals:
                aws:SourceArn: [!GetAtt TranslateRule.Arn, !GetAtt TranslateBulkRule.Arn]

  ExtractRule:
    Type: AWS::Events::Rule
    Properties:
      EventBusName: !If [OwnBus, !GetAtt Bus.Name, !Ref EventBusName]
      EventPattern:
        source: [glossline]
        detail-type: [ExtractionRequested]
        detail: {lane: [live]}
      Targets:
        - Id: queue
          Arn: !GetAtt ExtractQueue.Arn
          SqsParameters: {MessageGroupId: $.detail.group}
          DeadLetterConfig:
            Arn: !GetAtt ExtractDlq.Arn

  ExtractQueue:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub ${AWS::StackName}-extract
      SqsManagedSseEnabled: !If [WithKey, false, true]
      KmsMasterKeyId: !If [WithKey, !Ref KmsKeyArn, !Ref AWS::NoValue]
      VisibilityTimeout: 1800
      MessageRetentionPeriod: 1036800
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt ExtractDlq.Arn
        maxReceiveCount: !Ref MaxReceives

  ExtractBulkRule:
    Type: AWS::Events::Rule
    Properties:
      EventBusName: !If [OwnBus, !GetAtt Bus.Name, !Ref EventBusName]
      EventPattern:
        source: [glossline]
        detail-type: [ExtractionRequested]
        detail: {lane: [bulk]}
      Targets:
        - Id: queue
          Arn: !GetAtt ExtractBulkQueue.Arn
          SqsParameters: {MessageGroupId: $.detail.group}
          DeadLetterConfig:
            Arn: !GetAtt ExtractDlq.Arn

  ExtractBulkQueue:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub ${AWS::StackName}-extract-bulk
      SqsManagedSseEnabled: !If [WithKey, false, true]
      KmsMasterKeyId: !If [WithKey, !Ref KmsKeyArn, !Ref AWS::NoValue]
      VisibilityTimeout: 1800
      MessageRetentionPeriod: 1036800
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt ExtractDlq.Arn
        maxReceiveCount: !Ref MaxReceives

  ExtractFilesRule:
    Type: AWS::Events::Rule
    Properties:
      EventBusName: !If [OwnBus, !GetAtt Bus.Name, !Ref EventBusName]
      EventPattern:
        source: [glossline]
        detail-type: [ExtractionRequested]
        detail: {lane: [files]}
      Targets:
        - Id: queue
          Arn: !GetAtt ExtractFilesQueue.Arn
          SqsParameters: {MessageGroupId: $.detail.group}
          DeadLetterConfig:
            Arn: !GetAtt ExtractDlq.Arn

  ExtractFilesQueue:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub ${AWS::StackName}-extract-files
      SqsManagedSseEnabled: !If [WithKey, false, true]
      KmsMasterKeyId: !If [WithKey, !Ref KmsKeyArn, !Ref AWS::NoValue]
      VisibilityTimeout: 1800
      MessageRetentionPeriod: 1036800
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt ExtractDlq.Arn
        maxReceiveCount: !Ref MaxReceives

  ExtractDlq:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub ${AWS::StackName}-extract-dlq
      SqsManagedSseEnabled: !If [WithKey, false, true]
      KmsMasterKeyId: !If [WithKey, !Ref KmsKeyArn, !Ref AWS::NoValue]
      MessageRetentionPeriod: 1209600

  ExtractQueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref ExtractQueue, !Ref ExtractBulkQueue, !Ref ExtractFilesQueue, !Ref ExtractDlq]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: events.amazonaws.com}
            Action: sqs:SendMessage
            Resource: "*"
            Condition:
              ArnEquals:
                aws:SourceArn:
                  [!GetAtt ExtractRule.Arn, !GetAtt ExtractBulkRule.Arn, !GetAtt ExtractFilesRule.Arn]

  ImportQueue:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub ${AWS::StackName}-import
      SqsManagedSseEnabled: !If [WithKey, false, true]
      KmsMasterKeyId: !If [WithKey, !Ref KmsKeyArn, !Ref AWS::NoValue]
      VisibilityTimeout: 1800
      MessageRetentionPeriod: 1036800
      RedrivePolicy:
        deadLetterTargetArn: !GetAtt ImportDlq.Arn
        maxReceiveCount: !Ref MaxReceives

  ImportDlq:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub ${AWS::StackName}-import-dlq
      SqsManagedSseEnabled: !If [WithKey, false, true]
      KmsMasterKeyId: !If [WithKey, !Ref KmsKeyArn, !Ref AWS::NoValue]
      MessageRetentionPeriod: 1209600

  ImportQueuePolicy:
    Type: AWS::SQS::QueuePolicy
    Properties:
      Queues: [!Ref ImportQueue]
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: {Service: s3.amazonaws.com}
            Action: sqs:SendMessage
            Resource: !GetAtt ImportQueue.Arn
            # The bucket cannot be named here: it depends on this policy.
            Condition:
              StringEquals:
                aws:SourceAccount: !Ref AWS::AccountId

  AnnounceDlq:
    Type: AWS::SQS::Queue
    Properties:
      QueueName: !Sub ${AWS::StackName}-announce-dlq
      SqsManagedSseEnabled: !If [WithKey, false, true]
      KmsMasterKeyId: !If [WithKey, !Ref KmsKeyArn, !Ref AWS::NoValue]
      MessageRetentionPeriod: 1209600

  # Permissions that several functions share

  EveryFunctionPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Use the stack's key, if it has one, and leave the network to Lambda.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - !If
            - WithKey
            - {Effect: Allow, Action: [kms:Decrypt, kms:GenerateDataKey], Resource: !Ref KmsKeyArn}
            - !Ref AWS::NoValue
          # SAM lets every role manage network interfaces, even outside a VPC. Only Lambda needs to.
          - Effect: Deny
            Action: ["ec2:*"]
            Resource: "*"
            Condition:
              "Null":
                lambda:SourceFunctionArn: "false"

  ChangeRecordsPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Read and write records, with their large values.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [dynamodb:GetItem, dynamodb:BatchGetItem, dynamodb:PutItem]
            Resource: !GetAtt RecordsTable.Arn
          - Effect: Allow
            Action: [s3:GetObject, s3:PutObject, s3:DeleteObject, s3:DeleteObjectVersion]
            Resource: !Sub ${ValuesBucket.Arn}/values/*
          # Without ListBucket, S3 reports a missing object as a denial.
          - Effect: Allow
            Action: [s3:ListBucket, s3:ListBucketVersions]
            Resource: !GetAtt ValuesBucket.Arn

  EraseTracesPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Write failure rows, and remove what a deleted record left behind.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [dynamodb:Query, dynamodb:BatchWriteItem]
            Resource: !GetAtt FailuresTable.Arn
          - Effect: Allow
            Action: [dynamodb:Query]
            Resource: !Sub ${MemoryTable.Arn}/index/by-origin
          - Effect: Allow
            Action: [dynamodb:BatchGetItem, dynamodb:BatchWriteItem]
            Resource: !GetAtt MemoryTable.Arn

  KeepFilesPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Store, read and erase uploaded files.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [s3:GetObject, s3:PutObject, s3:DeleteObjectVersion]
            Resource: !Sub ${ValuesBucket.Arn}/files/*
          - Effect: Allow
            Action: [s3:ListBucket, s3:ListBucketVersions]
            Resource: !GetAtt ValuesBucket.Arn

  PublishPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Put events on the bus.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [events:PutEvents]
            Resource: !Sub
              - arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:event-bus/${Name}
              - Name: !If [OwnBus, !GetAtt Bus.Name, !Ref EventBusName]

  CallModelsPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Call the configured models, and read their keys.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          # BEGIN permissions, which `glossline permissions` writes from glossline.yaml
          - Effect: Allow
            Action: [bedrock:InvokeModel]
            Resource: !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/global.anthropic.claude-haiku-5-5
          - Effect: Allow
            Action: [bedrock:InvokeModel]
            Resource: !Sub arn:${AWS::Partition}:bedrock:*::foundation-model/anthropic.claude-haiku-5-5
            Condition:
              StringEquals:
                bedrock:InferenceProfileArn: !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/global.anthropic.claude-haiku-5-5
          # END permissions

  # Functions. Queues are mapped by hand, because SAM's shorthand grants access to every queue.

  SaveFunction:
    Type: AWS::Serverless::Function
    Properties:
      Description: Saves, reads and deletes records.
      CodeUri: functions/save
      Timeout: 29
      MemorySize: 1024
      Policies:
        - !Ref EveryFunctionPolicy
        - !Ref ChangeRecordsPolicy
        - !Ref KeepFilesPolicy
        - !Ref EraseTracesPolicy
        - !Ref PublishPolicy
        - Statement:
            - Effect: Allow
              Action: [dynamodb:UpdateItem, dynamodb:Query]
              Resource: !GetAtt UsageTable.Arn
            - Effect: Allow
              Action:
                - sqs:ReceiveMessage
                - sqs:DeleteMessage
                - sqs:ChangeMessageVisibility
                - sqs:GetQueueAttributes
              Resource: [!GetAtt IngestQueue.Arn, !GetAtt IngestUngroupedQueue.Arn]
      Events:
        Save:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: put, Path: "/records/{type}/{id}"}
        Patch:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: patch, Path: "/records/{type}/{id}"}
        Get:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: get, Path: "/records/{type}/{id}"}
        Delete:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: delete, Path: "/records/{type}/{id}"}
        Upload:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: post, Path: "/files"}
        # The same routes, for operators and editors. Callers' policies do not reach these paths.
        SaveAny:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: put, Path: "/any-service/records/{type}/{id}"}
        PatchAny:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: patch, Path: "/any-service/records/{type}/{id}"}
        GetAny:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: get, Path: "/any-service/records/{type}/{id}"}
        UploadAny:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: post, Path: "/any-service/files"}
        DeleteAny:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: delete, Path: "/any-service/records/{type}/{id}"}

  IngestMapping:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref SaveFunction
      EventSourceArn: !GetAtt IngestQueue.Arn
      BatchSize: 10
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig:
        MaximumConcurrency: !Ref IngestConcurrency

  IngestUngroupedMapping:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref SaveFunction
      EventSourceArn: !GetAtt IngestUngroupedQueue.Arn
      BatchSize: 10
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig:
        MaximumConcurrency: !Ref IngestConcurrency

  # A live worker mostly waits for the model, so it is small. Below 1024 MB, it passes the records
  # that it cannot hold to the bulk queue, whose function runs the same code in the same role.

  TranslateFunction:
    Type: AWS::Serverless::Function
    Properties:
      Description: Fills missing translations.
      CodeUri: functions/translate
      Layers: [!Ref DetectorLayer, !Ref ModelsLayer]
      Timeout: 300
      MemorySize: 280
      Policies:
        - !Ref EveryFunctionPolicy
        - !Ref ChangeRecordsPolicy
        - !Ref PublishPolicy
        - !Ref CallModelsPolicy
        - Statement:
            - Effect: Allow
              Action: [dynamodb:UpdateItem, dynamodb:Query]
              Resource: !GetAtt UsageTable.Arn
            - Effect: Allow
              Action: [dynamodb:BatchWriteItem]
              Resource: !GetAtt FailuresTable.Arn
            - Effect: Allow
              Action: [dynamodb:BatchGetItem, dynamodb:BatchWriteItem, dynamodb:PutItem, dynamodb:Scan]
              Resource: !GetAtt MemoryTable.Arn
            - Effect: Allow
              Action:
                - sqs:ReceiveMessage
                - sqs:DeleteMessage
                - sqs:ChangeMessageVisibility
                - sqs:GetQueueAttributes
              Resource:
                - !GetAtt TranslateQueue.Arn
                - !GetAtt TranslateBulkQueue.Arn

  TranslateMapping:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref TranslateFunction
      EventSourceArn: !GetAtt TranslateQueue.Arn
      BatchSize: 10
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig:
        MaximumConcurrency: !Ref LiveConcurrency

  TranslateBulkFunction:
    Type: AWS::Serverless::Function
    Properties:
      Description: Fills translations for imports, and for large records.
      CodeUri: functions/translate
      Layers: [!Ref DetectorLayer, !Ref ModelsLayer]
      Timeout: 300
      MemorySize: 1024
      Role: !GetAtt TranslateFunctionRole.Arn

  TranslateBulkMapping:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref TranslateBulkFunction
      EventSourceArn: !GetAtt TranslateBulkQueue.Arn
      BatchSize: 200
      MaximumBatchingWindowInSeconds: 5
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig:
        MaximumConcurrency: !Ref BulkConcurrency

  ExtractFunction:
    Type: AWS::Serverless::Function
    Properties:
      Description: Fills typed fields.
      CodeUri: functions/extract
      Layers: [!Ref DetectorLayer, !Ref ModelsLayer]
      Timeout: 300
      MemorySize: 272
      Policies:
        - !Ref EveryFunctionPolicy
        - !Ref ChangeRecordsPolicy
        - !Ref PublishPolicy
        - !Ref CallModelsPolicy
        - Statement:
            - Effect: Allow
              Action: [dynamodb:UpdateItem, dynamodb:Query]
              Resource: !GetAtt UsageTable.Arn
            - Effect: Allow
              Action: [dynamodb:BatchWriteItem]
              Resource: !GetAtt FailuresTable.Arn
            - Effect: Allow
              Action: [dynamodb:BatchGetItem, dynamodb:BatchWriteItem, dynamodb:Scan]
              Resource: !GetAtt MemoryTable.Arn
            - Effect: Allow
              Action:
                - sqs:ReceiveMessage
                - sqs:DeleteMessage
                - sqs:ChangeMessageVisibility
                - sqs:GetQueueAttributes
              Resource:
                - !GetAtt ExtractQueue.Arn
                - !GetAtt ExtractBulkQueue.Arn
            # Under `learn`, a record without a file may be shown the text of another's.
            - Effect: Allow
              Action: [s3:GetObject]
              Resource: !Sub ${ValuesBucket.Arn}/files/*

  ExtractMapping:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref ExtractFunction
      EventSourceArn: !GetAtt ExtractQueue.Arn
      BatchSize: 10
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig:
        MaximumConcurrency: !Ref LiveConcurrency

  ExtractBulkFunction:
    Type: AWS::Serverless::Function
    Properties:
      Description: Fills typed fields for imports, and for large records.
      CodeUri: functions/extract
      Layers: [!Ref DetectorLayer, !Ref ModelsLayer]
      Timeout: 300
      MemorySize: 1024
      Role: !GetAtt ExtractFunctionRole.Arn

  ExtractBulkMapping:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref ExtractBulkFunction
      EventSourceArn: !GetAtt ExtractBulkQueue.Arn
      BatchSize: 50
      MaximumBatchingWindowInSeconds: 5
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig:
        MaximumConcurrency: !Ref BulkConcurrency

  # Each file is read in a child process of up to 1.2 GB, and two are read at a time.
  ExtractFilesFunction:
    Type: AWS::Serverless::Function
    Properties:
      Description: Reads files, and fills typed fields from them.
      CodeUri: functions/extract_files
      Layers: [!Ref DetectorLayer, !Ref ModelsLayer, !Ref ReadingLayer]
      Timeout: 300
      MemorySize: 3008
      Policies:
        - !Ref EveryFunctionPolicy
        - !Ref ChangeRecordsPolicy
        - !Ref KeepFilesPolicy
        - !Ref PublishPolicy
        - !Ref CallModelsPolicy
        - Statement:
            - Effect: Allow
              Action: [dynamodb:UpdateItem, dynamodb:Query]
              Resource: !GetAtt UsageTable.Arn
            - Effect: Allow
              Action: [dynamodb:BatchWriteItem]
              Resource: !GetAtt FailuresTable.Arn
            - Effect: Allow
              Action: [dynamodb:BatchGetItem, dynamodb:BatchWriteItem, dynamodb:Scan]
              Resource: !GetAtt MemoryTable.Arn
            - Effect: Allow
              Action:
                - sqs:ReceiveMessage
                - sqs:DeleteMessage
                - sqs:ChangeMessageVisibility
                - sqs:GetQueueAttributes
              Resource: !GetAtt ExtractFilesQueue.Arn

  ExtractFilesMapping:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref ExtractFilesFunction
      EventSourceArn: !GetAtt ExtractFilesQueue.Arn
      BatchSize: 5
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig:
        MaximumConcurrency: !Ref LiveConcurrency

  AnnounceFunction:
    Type: AWS::Serverless::Function
    Properties:
      Description: Turns committed changes into events and failure rows.
      CodeUri: functions/announce
      Timeout: 120
      MemorySize: 1024
      Policies:
        - !Ref EveryFunctionPolicy
        - !Ref KeepFilesPolicy
        - !Ref EraseTracesPolicy
        - !Ref PublishPolicy
        - Statement:
            - Effect: Allow
              Action:
                - dynamodb:DescribeStream
                - dynamodb:GetRecords
                - dynamodb:GetShardIterator
                - dynamodb:ListStreams
              Resource: !GetAtt RecordsTable.StreamArn
            - Effect: Allow
              Action: [dynamodb:BatchGetItem, dynamodb:Scan]
              Resource:
                - !GetAtt FailuresTable.Arn
                - !GetAtt MemoryTable.Arn
            # Under `audit`, some new values are drawn.
            - Effect: Allow
              Action: [dynamodb:BatchGetItem, dynamodb:BatchWriteItem]
              Resource: !GetAtt UsageTable.Arn
            # When a correction is withdrawn, the records that copied it are reopened.
            - Effect: Allow
              Action: [dynamodb:GetItem, dynamodb:PutItem]
              Resource: !GetAtt RecordsTable.Arn
            - Effect: Allow
              Action: [s3:GetObject, s3:PutObject, s3:DeleteObject, s3:DeleteObjectVersion]
              Resource: !Sub ${ValuesBucket.Arn}/values/*
            - Effect: Allow
              Action: [sqs:SendMessage]
              Resource: !GetAtt AnnounceDlq.Arn

  AnnounceMapping:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref AnnounceFunction
      EventSourceArn: !GetAtt RecordsTable.StreamArn
      StartingPosition: TRIM_HORIZON
      BatchSize: 100
      FunctionResponseTypes: [ReportBatchItemFailures]
      BisectBatchOnFunctionError: true
      MaximumRetryAttempts: 20
      MaximumRecordAgeInSeconds: 72000
      DestinationConfig:
        OnFailure:
          Destination: !GetAtt AnnounceDlq.Arn

  SweepFunction:
    Type: AWS::Serverless::Function
    Properties:
      Description: Requests overdue and bulk work.
      CodeUri: functions/sweep
      Timeout: 55
      MemorySize: 1024
      Policies:
        - !Ref EveryFunctionPolicy
        - !Ref ChangeRecordsPolicy
        - !Ref KeepFilesPolicy
        - !Ref PublishPolicy
        - Statement:
            - Effect: Allow
              Action: [dynamodb:Query]
              Resource:
                - !Sub ${RecordsTable.Arn}/index/by-due
                - !GetAtt UsageTable.Arn
            - Effect: Allow
              Action: [sqs:GetQueueAttributes]
              Resource:
                - !GetAtt TranslateQueue.Arn
                - !GetAtt ExtractQueue.Arn
            - Effect: Allow
              Action: [sqs:GetQueueAttributes, sqs:SendMessage]
              Resource:
                - !GetAtt TranslateBulkQueue.Arn
                - !GetAtt ExtractBulkQueue.Arn
                - !GetAtt ExtractFilesQueue.Arn
      Events:
        EveryMinute:
          Type: Schedule
          Properties: {Schedule: rate(1 minute)}
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60}

  OperateFunction:
    Type: AWS::Serverless::Function
    Properties:
      Description: Serves editors and operators.
      CodeUri: functions/operate
      Layers: [!Ref DetectorLayer]
      Timeout: 29
      MemorySize: 1024
      Policies:
        - !Ref EveryFunctionPolicy
        - !Ref ChangeRecordsPolicy
        - !Ref KeepFilesPolicy
        - !Ref EraseTracesPolicy
        - !Ref PublishPolicy
        - Statement:
            - Effect: Allow
              Action: [dynamodb:Query]
              Resource: !Sub ${RecordsTable.Arn}/index/*
            - Effect: Allow
              Action: [dynamodb:Scan]
              Resource:
                - !GetAtt FailuresTable.Arn
                - !GetAtt RecordsTable.Arn
            - Effect: Allow
              Action: [dynamodb:BatchGetItem, dynamodb:BatchWriteItem]
              Resource: !GetAtt UsageTable.Arn
            - Effect: Allow
              Action: [dynamodb:BatchGetItem, dynamodb:Scan]
              Resource: !GetAtt MemoryTable.Arn
            - Effect: Allow
              Action: [dynamodb:UpdateItem, dynamodb:Query]
              Resource: !GetAtt UsageTable.Arn
            - Effect: Allow
              Action: [sqs:GetQueueAttributes]
              Resource:
                - !GetAtt IngestUngroupedQueue.Arn
                - !GetAtt TranslateQueue.Arn
                - !GetAtt ExtractQueue.Arn
                - !GetAtt ExtractFilesQueue.Arn
            - Effect: Allow
              Action: [sqs:GetQueueAttributes, sqs:SendMessage]
              Resource:
                - !GetAtt IngestQueue.Arn
                - !GetAtt TranslateBulkQueue.Arn
                - !GetAtt ExtractBulkQueue.Arn
                - !GetAtt ImportQueue.Arn
            - Effect: Allow
              Action: [sqs:ChangeMessageVisibility]
              Resource: !GetAtt AnnounceDlq.Arn
            - Effect: Allow
              Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
              Resource:
                - !GetAtt IngestDlq.Arn
                - !GetAtt TranslateDlq.Arn
                - !GetAtt ExtractDlq.Arn
                - !GetAtt ImportDlq.Arn
                - !GetAtt AnnounceDlq.Arn
      Events:
        List:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: get, Path: "/records/{type}"}
        Correct:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: put, Path: "/corrections/{type}/{id}"}
        Release:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: delete, Path: "/corrections/{type}/{id}"}
        History:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: get, Path: "/history/{type}/{id}"}
        PurgeHistory:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: delete, Path: "/history/{type}/{id}"}
        ReviewQueue:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: get, Path: "/review/{type}"}
        Review:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: put, Path: "/review/{type}"}
        Audit:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: post, Path: "/audits/{type}"}
        Quality:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: get, Path: "/quality/{type}"}
        Progress:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: get, Path: "/progress/{type}"}
        Categories:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: get, Path: "/categories/{type}"}
        ResetOrder:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: delete, Path: "/order/{type}/{id}"}
        Failures:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: get, Path: "/failures"}
        Retry:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: post, Path: "/failures/retry"}
        Reprocess:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: post, Path: "/reprocess"}
        Reannounce:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: post, Path: "/reannounce"}
        Redrive:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: post, Path: "/dead-letters/{queue}/redrive"}
        Import:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: post, Path: "/imports"}
        Restore:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: post, Path: "/restores"}
        Backfills:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: get, Path: "/backfills"}
        Backfill:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: get, Path: "/backfills/{backfill}"}
        PauseBackfill:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: post, Path: "/backfills/{backfill}/pause"}
        ResumeBackfill:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: post, Path: "/backfills/{backfill}/resume"}
        CancelBackfill:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: post, Path: "/backfills/{backfill}/cancel"}
        Status:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: get, Path: "/status"}
        Usage:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: get, Path: "/usage"}
        Config:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: get, Path: "/config"}

  PreviewFunction:
    Type: AWS::Serverless::Function
    Properties:
      Description: Fills one record, or draws a file's page, while somebody waits.
      CodeUri: functions/preview
      Layers: [!Ref DetectorLayer, !Ref ModelsLayer, !Ref ReadingLayer]
      Timeout: 28
      MemorySize: 2048
      Policies:
        - !Ref EveryFunctionPolicy
        - !Ref CallModelsPolicy
        - Statement:
            - Effect: Allow
              Action: [dynamodb:UpdateItem, dynamodb:Query]
              Resource: !GetAtt UsageTable.Arn
            - Effect: Allow
              Action: [dynamodb:GetItem]
              Resource: !GetAtt RecordsTable.Arn
            - Effect: Allow
              Action: [s3:GetObject]
              Resource: !Sub ${ValuesBucket.Arn}/values/*
            - Effect: Allow
              Action: [s3:GetObject, s3:PutObject]
              Resource: !Sub ${ValuesBucket.Arn}/files/*
            - Effect: Allow
              Action: [s3:ListBucket]
              Resource: !GetAtt ValuesBucket.Arn
      Events:
        PagePicture:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: get, Path: "/pages/{type}/{id}"}
        Preview:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: post, Path: "/preview/{type}"}
        PreviewAny:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: post, Path: "/any-service/preview/{type}"}
        Doctor:
          Type: Api
          Properties: {RestApiId: !Ref Api, Method: post, Path: "/doctor"}

  ImporterFunction:
    Type: AWS::Serverless::Function
    Properties:
      Description: Imports JSONL files dropped in the import bucket.
      CodeUri: functions/importer
      Timeout: 300
      MemorySize: 1024
      Policies:
        - !Ref EveryFunctionPolicy
        - !Ref ChangeRecordsPolicy
        - !Ref KeepFilesPolicy
        - !Ref EraseTracesPolicy
        - !Ref PublishPolicy
        - Statement:
            - Effect: Allow
              Action: [s3:GetObjectVersion, s3:DeleteObjectVersion]
              Resource: !Sub ${ImportBucket.Arn}/*
            # Without these, S3 reports a missing version as a denial.
            - Effect: Allow
              Action: [s3:ListBucket, s3:ListBucketVersions]
              Resource: !GetAtt ImportBucket.Arn
            - Effect: Allow
              Action: [s3:GetObject, s3:PutObject]
              Resource: !Sub ${ValuesBucket.Arn}/imports/*
            - Effect: Allow
              Action: [dynamodb:UpdateItem, dynamodb:Query]
              Resource: !GetAtt UsageTable.Arn
            - Effect: Allow
              Action:
                - sqs:ReceiveMessage
                - sqs:DeleteMessage
                - sqs:ChangeMessageVisibility
                - sqs:GetQueueAttributes
              Resource: !GetAtt ImportQueue.Arn

  ImportMapping:
    Type: AWS::Lambda::EventSourceMapping
    Properties:
      FunctionName: !Ref ImporterFunction
      EventSourceArn: !GetAtt ImportQueue.Arn
      BatchSize: 1
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig:
        MaximumConcurrency: 2

  # The hosted review page. Its function reads no table: it calls the API for each editor.

  PageLayer:
    Type: AWS::Serverless::LayerVersion
    Condition: WithPage
    Properties:
      Description: The review page, with Flask and its sign-in.
      ContentUri: layers/page
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [arm64]
      RetentionPolicy: Delete
    Metadata:
      BuildMethod: makefile
      BuildArchitecture: arm64
      WorkingDirectory: .

  PageFunction:
    Type: AWS::Serverless::Function
    Condition: WithPage
    Properties:
      Description: Serves the review page to editors who have signed in.
      CodeUri: functions/page
      Layers: [!Ref PageLayer]
      Timeout: 29
      MemorySize: 1024
      Environment:
        Variables:
          GLOSSLINE_PAGE_URL: !GetAtt PageApi.ApiEndpoint
          GLOSSLINE_PAGE_API_URL: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/v1
          GLOSSLINE_COOKIE_SECRET: !Ref PageCookieSecret
          GLOSSLINE_OIDC_SECRET: !If [WithCognito, !Ref AWS::NoValue, !Ref OidcSecretArn]
          GLOSSLINE_POOL_URL: !If [WithCognito, !Sub "https://${EditorPool.ProviderName}", !Ref AWS::NoValue]
          GLOSSLINE_POOL_CLIENT: !If [WithCognito, !Ref EditorPoolClient, !Ref AWS::NoValue]
      Policies:
        - !Ref EveryFunctionPolicy
        - !Ref EditorPolicy
        - Statement:
            - Effect: Allow
              Action: [secretsmanager:GetSecretValue]
              Resource:
                - !Ref PageCookieSecret
                - !If [WithCognito, !Ref AWS::NoValue, !Ref OidcSecretArn]

  PageCookieSecret:
    Type: AWS::SecretsManager::Secret
    Condition: WithPage
    Properties:
      Description: The key of the review page's cookies.
      KmsKeyId: !If [WithKey, !Ref KmsKeyArn, !Ref AWS::NoValue]
      GenerateSecretString: {PasswordLength: 64, ExcludePunctuation: true}

  # The routes are mapped by hand, because the function must be told the API's address.
  PageApi:
    Type: AWS::ApiGatewayV2::Api
    Condition: WithPage
    Properties:
      Name: !Sub ${AWS::StackName}-page
      ProtocolType: HTTP

  PageIntegration:
    Type: AWS::ApiGatewayV2::Integration
    Condition: WithPage
    Properties:
      ApiId: !Ref PageApi
      IntegrationType: AWS_PROXY
      IntegrationUri: !GetAtt PageFunction.Arn
      PayloadFormatVersion: "2.0"

  PageRoute:
    Type: AWS::ApiGatewayV2::Route
    Condition: WithPage
    Properties:
      ApiId: !Ref PageApi
      RouteKey: $default
      Target: !Sub integrations/${PageIntegration}

  PageStage:
    Type: AWS::ApiGatewayV2::Stage
    Condition: WithPage
    Properties:
      ApiId: !Ref PageApi
      StageName: $default
      AutoDeploy: true
      # The address is public, and a flood must not take the concurrency that saves need.
      DefaultRouteSettings: {ThrottlingRateLimit: 50, ThrottlingBurstLimit: 100}

  PagePermission:
    Type: AWS::Lambda::Permission
    Condition: WithPage
    Properties:
      FunctionName: !Ref PageFunction
      Action: lambda:InvokeFunction
      Principal: apigateway.amazonaws.com
      SourceArn: !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${PageApi}/*

  EditorPool:
    Type: AWS::Cognito::UserPool
    Condition: WithCognito
    Properties:
      UserPoolName: !Sub ${AWS::StackName}-editors
      UsernameAttributes: [email]
      UsernameConfiguration: {CaseSensitive: false}
      # Changes carry the address, so a new one counts only once it is verified.
      AutoVerifiedAttributes: [email]
      UserAttributeUpdateSettings: {AttributesRequireVerificationBeforeUpdate: [email]}
      AccountRecoverySetting:
        RecoveryMechanisms: [{Name: verified_email, Priority: 1}]
      Policies:
        PasswordPolicy: {MinimumLength: 12, TemporaryPasswordValidityDays: 7}
      AdminCreateUserConfig:
        AllowAdminCreateUserOnly: true
        InviteMessageTemplate:
          EmailSubject: You are invited to review in Glossline
          EmailMessage: !Sub Sign in at ${PageApi.ApiEndpoint} as {username}. Your first password is {####}

  EditorPoolDomain:
    Type: AWS::Cognito::UserPoolDomain
    Condition: WithCognito
    Properties:
      UserPoolId: !Ref EditorPool
      # No other pool in the region may have this name, so it ends with the stack's own id.
      Domain: !Join ["-", [glossline, !Select [2, !Split ["/", !Ref AWS::StackId]]]]

  EditorPoolClient:
    Type: AWS::Cognito::UserPoolClient
    Condition: WithCognito
    Properties:
      UserPoolId: !Ref EditorPool
      SupportedIdentityProviders: [COGNITO]
      AllowedOAuthFlowsUserPoolClient: true
      AllowedOAuthFlows: [code]
      AllowedOAuthScopes: [openid, email]
      ExplicitAuthFlows: [ALLOW_REFRESH_TOKEN_AUTH]
      PreventUserExistenceErrors: ENABLED
      CallbackURLs: [!Sub "${PageApi.ApiEndpoint}/signed-in"]
      LogoutURLs: [!Sub "${PageApi.ApiEndpoint}/signed-out"]
      RefreshTokenValidity: 12
      TokenValidityUnits: {RefreshToken: hours}

  # What people and other services may do. Attach these to their roles.
  # Never change a `Description`: that replaces the policy, and the roles would keep the old one.

  CallerPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Save, read, delete and preview Glossline records.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Sid: Routes
            Effect: Allow
            Action: [execute-api:Invoke]
            Resource:
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/v1/PUT/records/*/*
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/v1/PATCH/records/*/*
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/v1/GET/records/*/*
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/v1/DELETE/records/*/*
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/v1/POST/preview/*
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/v1/POST/files
          # `Client("NAME")` finds the API in the stack's outputs.
          - Effect: Allow
            Action: [cloudformation:DescribeStacks]
            Resource: !Ref AWS::StackId
          - Sid: Events
            Effect: Allow
            Action: [events:PutEvents]
            Resource: !Sub
              - arn:${AWS::Partition}:events:${AWS::Region}:${AWS::AccountId}:event-bus/${Name}
              - Name: !If [OwnBus, !GetAtt Bus.Name, !Ref EventBusName]
            # One request holds up to ten events. `ForAllValues` alone would pass one with no types.
            Condition:
              ForAllValues:StringEquals:
                events:detail-type: [RecordSubmitted, RecordDeleted]
              "Null":
                events:detail-type: "false"
                events:source: "false"
              # BEGIN sources, which `glossline permissions` writes from glossline.yaml
              # END sources
          - !If
            - WithKey
            - Effect: Allow
              Action: [kms:Decrypt, kms:GenerateDataKey]
              Resource: !Ref KmsKeyArn
              Condition:
                StringEquals:
                  kms:ViaService: !Sub events.${AWS::Region}.amazonaws.com
            - !Ref AWS::NoValue

  # BEGIN service policies, which `glossline permissions` writes from glossline.yaml
  # END service policies

  ReaderPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Read Glossline records by their ids.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [execute-api:Invoke]
            Resource:
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/v1/GET/records/*/*
          - Effect: Allow
            Action: [cloudformation:DescribeStacks]
            Resource: !Ref AWS::StackId

  EditorPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Read Glossline records and reports, correct cells, and retry failures.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [execute-api:Invoke]
            Resource:
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/v1/GET/*
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/v1/PUT/corrections/*
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/v1/DELETE/corrections/*
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/v1/PUT/review/*
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/v1/POST/failures/retry
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/v1/POST/audits/*
          - Effect: Allow
            Action: [cloudformation:DescribeStacks]
            Resource: !Ref AWS::StackId

  OperatorPolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: Use every Glossline route, drop import files, and read the logs.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [execute-api:Invoke]
            Resource:
              - !Sub arn:${AWS::Partition}:execute-api:${AWS::Region}:${AWS::AccountId}:${Api}/v1/*
          - Effect: Allow
            Action: [cloudformation:DescribeStacks]
            Resource: !Ref AWS::StackId
          - Effect: Allow
            Action: [s3:PutObject, s3:AbortMultipartUpload]
            Resource: !Sub ${ImportBucket.Arn}/*
          - !If
            - WithKey
            - Effect: Allow
              Action: [kms:Decrypt, kms:GenerateDataKey]
              Resource: !Ref KmsKeyArn
              Condition:
                StringEquals:
                  kms:ViaService:
                    - !Sub s3.${AWS::Region}.amazonaws.com
                    - !Sub logs.${AWS::Region}.amazonaws.com
            - !Ref AWS::NoValue
          - Effect: Allow
            Action: [logs:FilterLogEvents]
            Resource: !GetAtt Logs.Arn
          - !If
            - WithCognito
            - Effect: Allow
              Action:
                - cognito-idp:AdminAddUserToGroup
                - cognito-idp:AdminCreateUser
                - cognito-idp:AdminDeleteUser
                - cognito-idp:AdminGetUser
                - cognito-idp:AdminListGroupsForUser
                - cognito-idp:AdminRemoveUserFromGroup
                - cognito-idp:CreateGroup
              Resource: !GetAtt EditorPool.Arn
            - !Ref AWS::NoValue

  # Alarms. docs/operating/runbook.md says what to do about each.

  # Not encrypted: alarms hold no record text, and CloudWatch cannot use the AWS-managed key.
  AlarmTopic:
    Type: AWS::SNS::Topic

  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: MailAlarms
    Properties: {TopicArn: !Ref AlarmTopic, Protocol: email, Endpoint: !Ref AlarmEmail}

  IngestDlqAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: WithEssentialAlarms
    Properties:
      AlarmDescription: Upstream saves or deletes are in the ingest dead-letter queue.
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt IngestDlq.QueueName}]
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  TranslateDlqAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: WithAlarms
    Properties:
      AlarmDescription: Requests to translate are in the translate dead-letter queue.
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt TranslateDlq.QueueName}]
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  ExtractDlqAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: WithAlarms
    Properties:
      AlarmDescription: Requests to extract are in the extract dead-letter queue.
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt ExtractDlq.QueueName}]
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  ImportDlqAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: WithAlarms
    Properties:
      AlarmDescription: Dropped files are in the import dead-letter queue.
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt ImportDlq.QueueName}]
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  AnnounceDlqAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: WithAlarms
    Properties:
      AlarmDescription: Changes to announce are in the announce dead-letter queue.
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt AnnounceDlq.QueueName}]
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  BusDlqAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: EncryptedBusAlarm
    Properties:
      AlarmDescription: >-
        The bus cannot use its KMS key. Fix the key's policy, then decrypt the events in the bus's
        dead-letter queue with the AWS Encryption SDK, and put them on the bus again.
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt BusDlq.QueueName}]
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  OldestOpenWorkAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: WithEssentialAlarms
    Properties:
      AlarmDescription: A live save has waited more than 30 minutes.
      AlarmActions: [!Ref AlarmTopic]
      Namespace: Glossline
      MetricName: OldestOpenSeconds
      Dimensions: [{Name: service, Value: !Ref AWS::StackName}]
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 1800
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  IngestAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: WithAlarms
    Properties:
      AlarmDescription: An upstream save or delete has waited more than 15 minutes to be applied.
      AlarmActions: [!Ref AlarmTopic]
      Metrics:
        - {Id: oldest, Expression: MAX(METRICS())}
        - {Id: grouped, ReturnData: false, MetricStat: {Stat: Maximum, Period: 300, Metric: {Namespace: AWS/SQS,
            MetricName: ApproximateAgeOfOldestMessage, Dimensions: [{Name: QueueName, Value: !GetAtt IngestQueue.QueueName}]}}}
        - {Id: ungrouped, ReturnData: false, MetricStat: {Stat: Maximum, Period: 300, Metric: {Namespace: AWS/SQS,
            MetricName: ApproximateAgeOfOldestMessage, Dimensions: [{Name: QueueName, Value: !GetAtt IngestUngroupedQueue.QueueName}]}}}
      ComparisonOperator: GreaterThanThreshold
      Threshold: 900
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  StreamAgeAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: WithAlarms
    Properties:
      AlarmDescription: Outbound events are more than 5 minutes behind the table.
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/Lambda
      MetricName: IteratorAge
      Dimensions: [{Name: FunctionName, Value: !Ref AnnounceFunction}]
      Statistic: Maximum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 300000
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  ApiErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: WithAlarms
    Properties:
      AlarmDescription: The API answered with a 5xx in two periods running.
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/ApiGateway
      MetricName: 5XXError
      Dimensions: [{Name: ApiName, Value: !Ref AWS::StackName}]
      Statistic: Sum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 2
      TreatMissingData: notBreaching

  AlertsAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: WithEssentialAlarms
    Properties:
      AlarmDescription: The model refuses this set-up, and work waits for a person.
      AlarmActions: [!Ref AlarmTopic]
      Namespace: Glossline
      MetricName: Alerts
      Dimensions: [{Name: service, Value: !Ref AWS::StackName}]
      Statistic: Sum
      Period: 900
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  BudgetPausedAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: WithEssentialAlarms
    Properties:
      AlarmDescription: A budget is spent, and the work that it covers waits.
      AlarmActions: [!Ref AlarmTopic]
      Namespace: Glossline
      MetricName: BudgetPaused
      Dimensions: [{Name: service, Value: !Ref AWS::StackName}]
      Statistic: Sum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  SweepStoppedAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: WithEssentialAlarms
    Properties:
      AlarmDescription: The sweep has not run for 10 minutes.
      AlarmActions: [!Ref AlarmTopic]
      Namespace: AWS/Lambda
      MetricName: Invocations
      Dimensions: [{Name: FunctionName, Value: !Ref SweepFunction}]
      Statistic: Sum
      Period: 300
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      EvaluationPeriods: 2
      TreatMissingData: breaching

  FailureRateAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: WithAlarms
    Properties:
      AlarmDescription: More than a tenth of at least 20 records failed in 15 minutes.
      AlarmActions: [!Ref AlarmTopic]
      Metrics:
        - {Id: rate, Expression: "IF(finished >= 20, failed / finished, 0)"}
        - {Id: failed, ReturnData: false, MetricStat: {Stat: Sum, Period: 900, Metric: {Namespace: Glossline,
            MetricName: RecordsFailed, Dimensions: [{Name: service, Value: !Ref AWS::StackName}]}}}
        - {Id: finished, ReturnData: false, MetricStat: {Stat: Sum, Period: 900, Metric: {Namespace: Glossline,
            MetricName: RecordsFinished, Dimensions: [{Name: service, Value: !Ref AWS::StackName}]}}}
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0.1
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  QualityAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: WithAlarms
    Properties:
      AlarmDescription: Too many of at least 200 new values were doubted, repaired or failed in an hour.
      AlarmActions: [!Ref AlarmTopic]
      Metrics:
        - {Id: share, Expression: "IF(finished >= 200, suspect / finished, 0)"}
        - {Id: suspect, ReturnData: false, MetricStat: {Stat: Sum, Period: 3600, Metric: {Namespace: Glossline,
            MetricName: SuspectValues, Dimensions: [{Name: service, Value: !Ref AWS::StackName}]}}}
        - {Id: finished, ReturnData: false, MetricStat: {Stat: Sum, Period: 3600, Metric: {Namespace: Glossline,
            MetricName: AllValues, Dimensions: [{Name: service, Value: !Ref AWS::StackName}]}}}
      ComparisonOperator: GreaterThanThreshold
      Threshold: !Ref QualityAlarmShare
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  BugsAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: WithAlarms
    Properties:
      AlarmDescription: A function caught an error that nobody expected.
      AlarmActions: [!Ref AlarmTopic]
      Namespace: Glossline
      MetricName: Bugs
      Dimensions: [{Name: service, Value: !Ref AWS::StackName}]
      Statistic: Sum
      Period: 300
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  # An alarm takes at most ten metrics. So the workers, which take their work from queues, have
  # two alarms of their own, and the two after those watch every other function.

  WorkerErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: WithAlarms
    Properties:
      AlarmDescription: A worker failed or timed out.
      AlarmActions: [!Ref AlarmTopic]
      Metrics:
        - {Id: total, Expression: SUM(METRICS())}
        - {Id: translate, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Lambda,
            MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref TranslateFunction}]}}}
        - {Id: translateBulk, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Lambda,
            MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref TranslateBulkFunction}]}}}
        - {Id: extract, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Lambda,
            MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref ExtractFunction}]}}}
        - {Id: extractBulk, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Lambda,
            MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref ExtractBulkFunction}]}}}
        - {Id: extractFiles, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Lambda,
            MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref ExtractFilesFunction}]}}}
        - {Id: importer, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Lambda,
            MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref ImporterFunction}]}}}
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  WorkerThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: WithAlarms
    Properties:
      AlarmDescription: Lambda refused to run a worker, because the account's concurrency is used up.
      AlarmActions: [!Ref AlarmTopic]
      Metrics:
        - {Id: total, Expression: SUM(METRICS())}
        - {Id: translate, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Lambda,
            MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref TranslateFunction}]}}}
        - {Id: translateBulk, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Lambda,
            MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref TranslateBulkFunction}]}}}
        - {Id: extract, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Lambda,
            MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref ExtractFunction}]}}}
        - {Id: extractBulk, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Lambda,
            MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref ExtractBulkFunction}]}}}
        - {Id: extractFiles, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Lambda,
            MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref ExtractFilesFunction}]}}}
        - {Id: importer, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Lambda,
            MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref ImporterFunction}]}}}
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  FunctionErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: WithAlarms
    Properties:
      AlarmDescription: A function failed or timed out.
      AlarmActions: [!Ref AlarmTopic]
      Metrics:
        - {Id: total, Expression: SUM(METRICS())}
        - {Id: save, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Lambda,
            MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref SaveFunction}]}}}
        - {Id: announce, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Lambda,
            MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref AnnounceFunction}]}}}
        - {Id: sweep, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Lambda,
            MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref SweepFunction}]}}}
        - {Id: operate, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Lambda,
            MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref OperateFunction}]}}}
        - {Id: preview, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Lambda,
            MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref PreviewFunction}]}}}
        - !If [WithPage, {Id: page, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Lambda,
            MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref PageFunction}]}}}, !Ref AWS::NoValue]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  FunctionThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: WithAlarms
    Properties:
      AlarmDescription: Lambda refused to run a function, because the account's concurrency is used up.
      AlarmActions: [!Ref AlarmTopic]
      Metrics:
        - {Id: total, Expression: SUM(METRICS())}
        - {Id: save, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Lambda,
            MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref SaveFunction}]}}}
        - {Id: announce, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Lambda,
            MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref AnnounceFunction}]}}}
        - {Id: sweep, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Lambda,
            MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref SweepFunction}]}}}
        - {Id: operate, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Lambda,
            MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref OperateFunction}]}}}
        - {Id: preview, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Lambda,
            MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref PreviewFunction}]}}}
        - !If [WithPage, {Id: page, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Lambda,
            MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref PageFunction}]}}}, !Ref AWS::NoValue]
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  FailedDeliveriesAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: WithAlarms
    Properties:
      AlarmDescription: The bus could not deliver an event to its queue.
      AlarmActions: [!Ref AlarmTopic]
      # Rules on the default bus report without the bus's name.
      Metrics:
        - {Id: total, Expression: SUM(METRICS())}
        # An upstream event that reaches the ungrouped queue is delivered.
        - {Id: ingest, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Events,
            MetricName: InvocationsFailedToBeSentToDlq, Dimensions: [{Name: RuleName, Value: !GetAtt IngestRule.RuleName},
            !If [DefaultBus, !Ref AWS::NoValue, {Name: EventBusName, Value: !If [OwnBus, !GetAtt Bus.Name, !Ref EventBusName]}]]}}}
        - {Id: translate, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Events,
            MetricName: FailedInvocations, Dimensions: [{Name: RuleName, Value: !GetAtt TranslateRule.RuleName},
            !If [DefaultBus, !Ref AWS::NoValue, {Name: EventBusName, Value: !If [OwnBus, !GetAtt Bus.Name, !Ref EventBusName]}]]}}}
        - {Id: translateBulk, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Events,
            MetricName: FailedInvocations, Dimensions: [{Name: RuleName, Value: !GetAtt TranslateBulkRule.RuleName},
            !If [DefaultBus, !Ref AWS::NoValue, {Name: EventBusName, Value: !If [OwnBus, !GetAtt Bus.Name, !Ref EventBusName]}]]}}}
        - {Id: extract, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Events,
            MetricName: FailedInvocations, Dimensions: [{Name: RuleName, Value: !GetAtt ExtractRule.RuleName},
            !If [DefaultBus, !Ref AWS::NoValue, {Name: EventBusName, Value: !If [OwnBus, !GetAtt Bus.Name, !Ref EventBusName]}]]}}}
        - {Id: extractBulk, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Events,
            MetricName: FailedInvocations, Dimensions: [{Name: RuleName, Value: !GetAtt ExtractBulkRule.RuleName},
            !If [DefaultBus, !Ref AWS::NoValue, {Name: EventBusName, Value: !If [OwnBus, !GetAtt Bus.Name, !Ref EventBusName]}]]}}}
        - {Id: extractFiles, ReturnData: false, MetricStat: {Stat: Sum, Period: 300, Metric: {Namespace: AWS/Events,
            MetricName: FailedInvocations, Dimensions: [{Name: RuleName, Value: !GetAtt ExtractFilesRule.RuleName},
            !If [DefaultBus, !Ref AWS::NoValue, {Name: EventBusName, Value: !If [OwnBus, !GetAtt Bus.Name, !Ref EventBusName]}]]}}}
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      EvaluationPeriods: 1
      TreatMissingData: notBreaching

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Condition: WithAlarms
    Properties:
      DashboardBody: !Sub |
        {"widgets": [
          {"type": "metric", "width": 8, "properties": {"title": "Records", "region": "${AWS::Region}", "stat": "Sum", "metrics": [
            ["Glossline", "Saves", "service", "${AWS::StackName}"],
            ["Glossline", "RecordsFinished", "service", "${AWS::StackName}"],
            ["Glossline", "RecordsFailed", "service", "${AWS::StackName}"],
            ["Glossline", "Rejections", "service", "${AWS::StackName}"]]}},
          {"type": "metric", "width": 8, "properties": {"title": "Oldest live work, seconds", "region": "${AWS::Region}", "stat": "Maximum", "metrics": [
            ["Glossline", "OldestOpenSeconds", "service", "${AWS::StackName}"]]}},
          {"type": "metric", "width": 8, "properties": {"title": "Setbacks", "region": "${AWS::Region}", "stat": "Sum", "metrics": [
            ["Glossline", "Throttles", "service", "${AWS::StackName}"],
            ["Glossline", "Retries", "service", "${AWS::StackName}"],
            ["Glossline", "Alerts", "service", "${AWS::StackName}"],
            ["Glossline", "Bugs", "service", "${AWS::StackName}"]]}},
          {"type": "metric", "width": 8, "properties": {"title": "Waiting messages", "region": "${AWS::Region}", "stat": "Maximum", "metrics": [
            ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${IngestQueue.QueueName}"],
            ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${IngestUngroupedQueue.QueueName}"],
            ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${TranslateQueue.QueueName}"],
            ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${TranslateBulkQueue.QueueName}"],
            ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${ExtractQueue.QueueName}"],
            ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${ExtractBulkQueue.QueueName}"],
            ["AWS/SQS", "ApproximateNumberOfMessagesVisible", "QueueName", "${ExtractFilesQueue.QueueName}"]]}},
          {"type": "metric", "width": 8, "properties": {"title": "Answers", "region": "${AWS::Region}", "stat": "Sum", "metrics": [
            [{"expression": "SEARCH('{Glossline,service,task} service=\"${AWS::StackName}\" (AnswersPassed OR AnswersRepaired OR AnswersParked OR ValuesDoubted)', 'Sum', 300)"}]]}},
          {"type": "metric", "width": 8, "properties": {"title": "Values by type", "region": "${AWS::Region}", "stat": "Sum", "metrics": [
            [{"expression": "SEARCH('{Glossline,service,type} service=\"${AWS::StackName}\" (ValuesFinished OR ValuesDoubted OR ValuesRepaired OR ValuesFailed)', 'Sum', 3600)"}]]}},
          {"type": "metric", "width": 8, "properties": {"title": "Tokens", "region": "${AWS::Region}", "stat": "Sum", "metrics": [
            [{"expression": "SEARCH('{Glossline,service,type,task,model} service=\"${AWS::StackName}\" (InputTokens OR OutputTokens OR CacheReadTokens)', 'Sum', 300)"}]]}}
        ]}

Outputs:
  ApiUrl:
    Description: The REST API. Requests are signed for execute-api.
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/v1
  ReviewPageUrl:
    Condition: WithPage
    Description: Where editors sign in.
    Value: !GetAtt PageApi.ApiEndpoint
  EditorPool:
    Condition: WithCognito
    Description: The Cognito user pool that `glossline invite` adds editors to.
    Value: !Ref EditorPool
  EventBusName:
    Description: Put RecordSubmitted here, and listen here for completions.
    Value: !If [OwnBus, !GetAtt Bus.Name, !Ref EventBusName]
  ImportBucket:
    Description: A JSONL file dropped here is imported, and then removed.
    Value: !Ref ImportBucket
  RecordsTable:
    Value: !Ref RecordsTable
  FailuresTable:
    Value: !Ref FailuresTable
  LogGroup:
    Value: !Ref Logs
  AlarmTopic:
    Description: Every alarm publishes here.
    Value: !Ref AlarmTopic
  Dashboard:
    Condition: WithAlarms
    Value: !Ref Dashboard
  CallerPolicy:
    Description: For services that save records.
    Value: !Ref CallerPolicy
  # BEGIN service outputs, which `glossline permissions` writes from glossline.yaml
  # END service outputs
  ReaderPolicy:
    Description: For services that only read records.
    Value: !Ref ReaderPolicy
  EditorPolicy:
    Description: For people who correct values.
    Value: !Ref EditorPolicy
  OperatorPolicy:
    Description: For people who run the stack.
    Value: !Ref OperatorPolicy
