# Needs KEDA 2.17 or later, a Temporal cluster and a bucket. Edit settings.yaml and the image below, then:
#   kubectl apply -k .
#   kubectl -n retrial create secret generic retrial --from-env-file=FILE
# FILE holds RETRIAL_API_TOKEN, the models' keys, and AWS keys unless the service account has a role.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: retrial
resources: [settings.yaml, api.yaml, main-workers.yaml, sandbox-workers.yaml]
images:
  - { name: retrial, newName: registry.example.com/retrial, newTag: 0.2.0 }
