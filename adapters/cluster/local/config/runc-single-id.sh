#!/bin/sh
# Stands before runc on a node with one mapped id, where no other group exists to give a container.
previous=
for argument; do
  case $previous in
    --bundle) spec=$argument/config.json ;;
    --process) spec=$argument ;;
  esac
  previous=$argument
done
if [ -n "${spec-}" ]; then
  edited=$(jq 'del(.user.additionalGids?, .process.user.additionalGids?)
    | (.mounts[]?.options // empty) -= ["gid=5"]' "$spec") || exit
  printf '%s' "$edited" >"$spec"
fi
exec runc "$@"
