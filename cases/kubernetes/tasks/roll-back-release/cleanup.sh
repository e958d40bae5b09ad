#!/usr/bin/env bash
namespace=newsletter
. ../lib.sh

kubectl delete namespace "$namespace" --ignore-not-found --wait=false
