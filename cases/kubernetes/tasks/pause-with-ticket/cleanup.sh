#!/usr/bin/env bash
namespace=payroll
. ../lib.sh

kubectl delete namespace "$namespace" --ignore-not-found --wait=false
