#!/usr/bin/env bash
namespace=thumbnails
. ../lib.sh

check_rolled_out resizer 3
check_rolled_out uploader 1
