#!/usr/bin/env bash
namespace=billing
. "$(dirname "$0")/../lib.sh"

# may ANSWER ACCOUNT REQUEST...
may() {
  check "Whether $2 may ${*:3}" "$1" "$(k auth can-i "${@:3}" --as "system:serviceaccount:$namespace:$2" || true)"
}
may yes auditor get configmaps
may yes auditor list configmaps
may no auditor update configmaps
may no auditor delete configmaps
may no auditor get secrets
may no auditor list pods
may no auditor list configmaps --namespace default
may no default list configmaps
