#!/bin/sh
# kubectl for the cleanup of a local cluster. A namespace takes longer to go than the whole cluster does.
PATH=${PATH#*:}
if [ "${1-}" = delete ]; then set -- "$@" --wait=false; fi
exec kubectl "$@"
