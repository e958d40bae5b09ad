apiVersion: apps/v1
kind: Deployment
metadata: { name: mailer }
spec:
  replicas: 2
  selector: { matchLabels: { app: mailer } }
  template:
    metadata: { labels: { app: mailer } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: mailer
          image: busybox:1.36
          command: [sleep, "86400"]
