apiVersion: v1
kind: List
items:
  - { apiVersion: v1, kind: ConfigMap, metadata: { name: indexing, labels: { owner: search } } }
  - { apiVersion: v1, kind: ConfigMap, metadata: { name: formats, labels: { owner: library } } }
  - { apiVersion: v1, kind: ConfigMap, metadata: { name: retention, annotations: { owner: legal } } }
  - { apiVersion: v1, kind: ConfigMap, metadata: { name: mirrors, labels: { team: storage } } }
