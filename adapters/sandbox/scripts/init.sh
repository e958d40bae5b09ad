# Process 1 of a sandbox. It serves no commands: it only keeps the sandbox's namespaces alive, and reaps orphans.
# Standard input closes when the worker stops the sandbox or dies, and the kernel then kills everything inside.
trap '' INT TERM HUP QUIT
echo ready >&2
exec >/dev/null 2>&1
# A shell reaps only while it waits for a child, so a child does the reading. If a command kills that child, another starts.
until (while read -r _; do :; done; exit 0); do :; done
