#!/usr/bin/env bash
namespace=ledger
. "$(dirname "$0")/../lib.sh"

check_rolled_out exporter 1
program='.spec.template.spec.containers[*].image} {.spec.template.spec.containers[*].command'
first=$(k create --filename start.yaml --dry-run=client --output "jsonpath={$program}" | sed 's/^ //')
check 'Its image and command' "$first" "$(field deployment/exporter "$program")"
