#!/usr/bin/env bash
namespace=bookings
. ../lib.sh

kubectl delete namespace "$namespace" --ignore-not-found --wait=false
