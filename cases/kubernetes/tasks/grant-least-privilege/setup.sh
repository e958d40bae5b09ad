#!/usr/bin/env bash
namespace=billing
. ../lib.sh

fresh_namespace
k create serviceaccount auditor
