#!/usr/bin/env bash
namespace=archive
. ../lib.sh

kubectl delete namespace "$namespace" --ignore-not-found --wait=false
