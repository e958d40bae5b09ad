#!/usr/bin/env bash
namespace=billing
. ../lib.sh

k create role config-reader --verb get,list --resource configmaps
k create rolebinding auditor-reads-config --role config-reader --serviceaccount billing:auditor
