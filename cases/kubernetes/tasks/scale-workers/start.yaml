apiVersion: apps/v1
kind: Deployment
metadata: { name: resizer }
spec:
  replicas: 1
  selector: { matchLabels: { app: resizer } }
  template:
    metadata: { labels: { app: resizer } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: resizer
          image: busybox:1.36
          command: [sleep, "86400"]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: uploader }
spec:
  replicas: 1
  selector: { matchLabels: { app: uploader } }
  template:
    metadata: { labels: { app: uploader } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: uploader
          image: busybox:1.36
          command: [sleep, "86400"]
