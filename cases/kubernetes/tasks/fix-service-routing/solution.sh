#!/usr/bin/env bash
namespace=bookings
. ../lib.sh

k patch service seats --type merge \
  --patch '{"spec": {"selector": {"app": "seats"}, "ports": [{"port": 80, "targetPort": 8080}]}}'
