#!/bin/sh
# Starts one command and ends all that it leaves behind. In a sandbox this is process 1, which
# nothing inside can kill. $1 is the folder that describes the command.
job=$1
if [ $$ = 1 ]; then everyone=-1; else everyone=-$$; fi

# Standard input is a lifeline: it closes when the worker wants the command gone, or dies.
# The loop catches a command that had not started yet.
exec 3<&0 </dev/null
(read -r _ <&3; while :; do kill -s KILL -- "$everyone"; done) >/dev/null 2>&1 &
exec 3<&-

if [ -f "$job/relay.sh" ]; then
  [ "$(. "$job/relay.sh" &)" = ready ] || exit 1
fi

# Whatever fails after these marks is the command's failure, and whatever came before them is ours.
printf '\0' >&2
printf +
exec 4>&2 2>/dev/null
(exec 2>&4 4>&- <"$job/stdin"; . "$job/command.sh")
