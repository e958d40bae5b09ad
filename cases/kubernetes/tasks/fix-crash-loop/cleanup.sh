#!/usr/bin/env bash
namespace=ledger
. ../lib.sh

kubectl delete namespace "$namespace" --ignore-not-found --wait=false
