apiVersion: apps/v1
kind: Deployment
metadata: { name: seats }
spec:
  replicas: 1
  selector: { matchLabels: { app: seats } }
  template:
    metadata: { labels: { app: seats } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: seats
          image: busybox:1.36
          command: [sh, -c, "mkdir /www && echo 14 free >/www/index.html && exec httpd -f -p 8080 -h /www"]
          ports: [{ containerPort: 8080 }]
---
apiVersion: apps/v1
kind: Deployment
metadata: { name: frontend }
spec:
  replicas: 1
  selector: { matchLabels: { app: frontend } }
  template:
    metadata: { labels: { app: frontend } }
    spec:
      terminationGracePeriodSeconds: 1
      containers:
        - name: frontend
          image: busybox:1.36
          command: [sleep, "86400"]
---
apiVersion: v1
kind: Service
metadata: { name: seats }
spec:
  selector: { app: seat }
  ports: [{ port: 80, targetPort: 80 }]
