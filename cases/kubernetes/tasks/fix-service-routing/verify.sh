#!/usr/bin/env bash
namespace=bookings
. "$(dirname "$0")/../lib.sh"

# A node learns of a service's change a moment after the API does.
for _ in 1 2 3 4 5; do
  reply=$(k exec deployment/frontend -- timeout 20 wget -q -O - "http://seats.$namespace.svc.cluster.local") && break
  sleep 1
done
check 'The reply from http://seats' '14 free' "$reply"
