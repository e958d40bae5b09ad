#!/usr/bin/env bash
namespace=ledger
. ../lib.sh

fresh_namespace
k apply --filename start.yaml
for _ in $(seq 150); do
  [ -n "$(k get pods --output 'jsonpath={.items[*].status.containerStatuses[*].lastState.terminated}')" ] && exit
  sleep 2
done
echo 'The exporter never started' >&2
exit 1
