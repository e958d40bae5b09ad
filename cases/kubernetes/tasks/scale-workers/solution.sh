#!/usr/bin/env bash
namespace=thumbnails
. ../lib.sh

k scale deployment resizer --replicas 3
