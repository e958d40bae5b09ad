#!/usr/bin/env bash
namespace=thumbnails
. "$(dirname "$0")/../lib.sh"

check_rolled_out resizer 3
check_rolled_out uploader 1
