#!/bin/sh
# Runs a command with its output and status in the folder $1, then stays, so that its process group does.
dir=$1
shift
"$@" >"$dir/stdout" 2>"$dir/stderr"
echo $? >"$dir/status"
while sleep 3600; do :; done
