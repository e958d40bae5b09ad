#!/usr/bin/env bash
namespace=billing
. ../lib.sh

kubectl delete namespace "$namespace" --ignore-not-found --wait=false
