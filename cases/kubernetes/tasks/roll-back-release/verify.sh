#!/usr/bin/env bash
namespace=newsletter
. "$(dirname "$0")/../lib.sh"

check 'The image' busybox:1.36 "$(field deployment/mailer '.spec.template.spec.containers[*].image')"
check_rolled_out mailer 2
