#!/usr/bin/env bash
namespace=storefront
. ../lib.sh

fresh_namespace
