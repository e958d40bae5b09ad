#!/usr/bin/env bash
namespace=newsletter
. ../lib.sh

fresh_namespace
k apply --filename start.yaml
k rollout status deployment mailer --timeout 300s
k set image deployment mailer mailer=busybox:never-released
