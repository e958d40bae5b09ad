AWSTemplateFormatVersion: "2010-09-09"
Description: Retrial's bucket, and a Lambda worker that Temporal invokes when the main task queue has work.

Parameters:
  ImageUri:
    Type: String
    Description: The lambda target of infra/Dockerfile, in this account's ECR.
  BuildId:
    Type: String
    Description: Names this image as a Worker Deployment Version.
  TemporalAddress:
    Type: String
    Description: HOST:PORT.
  TemporalNamespace:
    Type: String
  TemporalPrincipals:
    Type: CommaDelimitedList
    Description: The ARNs of the IAM roles that your Temporal service runs as.
  ExternalId:
    Type: String
    MinLength: 5
    Description: Any text. Temporal must present it to invoke the worker.
  SecretName:
    Type: String
    Description: A Secrets Manager secret with the JSON keys TEMPORAL_API_KEY, MODEL_API_KEY and RETRIAL_WEBHOOK_SECRET.

Resources:
  Bucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true
      LifecycleConfiguration:
        Rules:
          - Status: Enabled
            AbortIncompleteMultipartUpload: { DaysAfterInitiation: 1 }

  StorePolicy:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      Description: All that a Retrial worker does to its store.
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: s3:ListBucket
            Resource: !GetAtt Bucket.Arn
          - Effect: Allow
            Action: [s3:GetObject, s3:PutObject, s3:AbortMultipartUpload]
            Resource: !Sub ${Bucket.Arn}/*
          - Effect: Allow
            Action: s3:DeleteObject
            Resource:
              - !Sub ${Bucket.Arn}/runs/*
              - !Sub ${Bucket.Arn}/campaigns/*
              - !Sub ${Bucket.Arn}/search/*
              - !Sub ${Bucket.Arn}/doctor/*

  Logs:
    Type: AWS::Logs::LogGroup
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      RetentionInDays: 30

  WorkerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: { Service: lambda.amazonaws.com }
            Action: sts:AssumeRole
      ManagedPolicyArns: [!Ref StorePolicy]
      Policies:
        - PolicyName: logs
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [logs:CreateLogStream, logs:PutLogEvents]
                Resource: !GetAtt Logs.Arn

  Worker:
    Type: AWS::Lambda::Function
    Properties:
      PackageType: Image
      Code: { ImageUri: !Ref ImageUri }
      Role: !GetAtt WorkerRole.Arn
      Timeout: 900
      MemorySize: 3008
      EphemeralStorage: { Size: 2048 }
      LoggingConfig: { LogGroup: !Ref Logs }
      Environment:
        Variables:
          RETRIAL_STORE: !Sub s3://${Bucket}
          RETRIAL_BUILD_ID: !Ref BuildId
          TEMPORAL_ADDRESS: !Ref TemporalAddress
          TEMPORAL_NAMESPACE: !Ref TemporalNamespace
          TEMPORAL_API_KEY: !Sub "{{resolve:secretsmanager:${SecretName}:SecretString:TEMPORAL_API_KEY}}"
          MODEL_API_KEY: !Sub "{{resolve:secretsmanager:${SecretName}:SecretString:MODEL_API_KEY}}"
          RETRIAL_WEBHOOK_SECRET: !Sub "{{resolve:secretsmanager:${SecretName}:SecretString:RETRIAL_WEBHOOK_SECRET}}"

  # Runs stay on the build that began them, so each build keeps a function version of its own.
  WorkerVersion:
    Type: AWS::Lambda::Version
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      FunctionName: !Ref Worker
      Description: !Ref BuildId

  InvokerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Principal: { AWS: !Ref TemporalPrincipals }
            Action: sts:AssumeRole
            Condition:
              StringEquals: { "sts:ExternalId": !Ref ExternalId }
      Policies:
        - PolicyName: invoke
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [lambda:GetFunction, lambda:InvokeFunction]
                Resource: [!GetAtt Worker.Arn, !Sub "${Worker.Arn}:*"]

Outputs:
  Store:
    Description: For RETRIAL_STORE.
    Value: !Sub s3://${Bucket}
  StorePolicyArn:
    Description: Attach it to the roles of the API and the sandbox workers.
    Value: !Ref StorePolicy
  FunctionArn:
    Description: For --aws-lambda-function-arn.
    Value: !Ref WorkerVersion
  InvokerRoleArn:
    Description: For --aws-lambda-assume-role-arn.
    Value: !GetAtt InvokerRole.Arn
