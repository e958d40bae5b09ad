#!/usr/bin/env bash
namespace=newsletter
. ../lib.sh

k rollout undo deployment mailer
