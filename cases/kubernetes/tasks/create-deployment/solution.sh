#!/usr/bin/env bash
namespace=storefront
. ../lib.sh

k create deployment catalogue --image nginx:1.27 --replicas 2
k expose deployment catalogue --port 80
