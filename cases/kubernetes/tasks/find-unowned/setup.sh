#!/usr/bin/env bash
namespace=archive
. ../lib.sh

fresh_namespace
k apply --filename start.yaml
