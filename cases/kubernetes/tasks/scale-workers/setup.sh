#!/usr/bin/env bash
namespace=thumbnails
. ../lib.sh

fresh_namespace
k apply --filename start.yaml
k wait deployment --all --for condition=Available --timeout 300s
