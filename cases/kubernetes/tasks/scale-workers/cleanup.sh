#!/usr/bin/env bash
namespace=thumbnails
. ../lib.sh

kubectl delete namespace "$namespace" --ignore-not-found --wait=false
