apiVersion: v1
kind: Namespace
metadata:
  name: retrial
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: retrial
automountServiceAccountToken: false
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: retrial
data:
  TEMPORAL_ADDRESS: temporal-frontend.temporal.svc.cluster.local:7233
  TEMPORAL_NAMESPACE: default
  RETRIAL_STORE: s3://my-bucket/retrial
  AWS_REGION: us-east-1
  RETRIAL_API_HOSTS: retrial,retrial.retrial.svc,retrial.retrial.svc.cluster.local
  # Keep it under the workers' terminationGracePeriodSeconds.
  RETRIAL_GRACE: 2m
