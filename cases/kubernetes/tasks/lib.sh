# Shared by the tasks' scripts, each of which sets $namespace first.
set -euo pipefail

k() { kubectl --namespace "$namespace" "$@"; }

fresh_namespace() {
  kubectl delete namespace "$namespace" --ignore-not-found
  kubectl create namespace "$namespace"
  # A pod is refused until its service account exists.
  k wait --for=create serviceaccount/default --timeout=120s
}

# check WHAT WANTED FOUND
check() {
  [ "$2" = "$3" ] && return
  echo "$1: wanted '$2', found '$3'"
  exit 1
}

# field OBJECT JSONPATH: empty where there is no such object.
field() { k get "$1" --ignore-not-found --output "jsonpath={$2}"; }

# check_rolled_out DEPLOYMENT REPLICAS
check_rolled_out() {
  local counts='.spec.replicas} {.status.replicas} {.status.updatedReplicas} {.status.availableReplicas'
  check "Desired, present, updated and available replicas of $1" "$2 $2 $2 $2" "$(field "deployment/$1" "$counts")"
}
