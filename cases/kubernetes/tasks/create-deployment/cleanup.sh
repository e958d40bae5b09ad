#!/usr/bin/env bash
namespace=storefront
. ../lib.sh

kubectl delete namespace "$namespace" --ignore-not-found --wait=false
