#!/usr/bin/env bash
namespace=storefront
. "$(dirname "$0")/../lib.sh"

check_rolled_out catalogue 2
image=$(field deployment/catalogue '.spec.template.spec.containers[*].image')
check 'The image' nginx:1.27 "${image##*/}"
check "The service's port" 80 "$(field service/catalogue '.spec.ports[*].port')"
check 'The ports and readiness of its endpoints' '80 true true' "$(k get endpointslices \
  --selector kubernetes.io/service-name=catalogue \
  --output 'jsonpath={.items[*].ports[*].port} {.items[*].endpoints[*].conditions.ready}')"
