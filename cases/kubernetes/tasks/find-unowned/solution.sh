#!/usr/bin/env bash
namespace=archive
. ../lib.sh

k get configmaps --selector '!owner' --field-selector 'metadata.name!=kube-root-ca.crt' \
  --output 'jsonpath={range .items[*]}UNOWNED: {.metadata.name}{"\n"}{end}'
