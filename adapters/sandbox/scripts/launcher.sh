# Starts one command. $1 is the folder that describes it. The exit status reaches the worker through the
# program that entered the sandbox, so nothing inside can forge it.
job=$1

# The worker sends a line once it could end this process. If the worker died first, nothing runs.
read -r _ || exit 1

# A container engine stops reading a command's output when the command ends, so a server left in the background
# would die of SIGPIPE at its next line of log. When the engine closes standard input, these take over the reading.
discard() {
  exec 5</proc/self/fd/1 >/dev/null 2>&1
  read -r _ <&3
  cat <&5 || while read -r _; do :; done <&5
}
if [ "$2" = --discard-late-output ]; then
  exec 3<&0
  (discard & (exec >&2; discard) &)
  exec 3<&-
fi

# Scripts often clean up with `kill 0`, which must not replace their exit status with this shell's.
trap : INT TERM HUP

# Whatever fails after these marks is the command's failure, and whatever failed before them is the sandbox's.
printf '\0' >&2
echo $$
exec 4>&2 2>/dev/null </dev/null
(exec 2>&4 4>&- <"$job/stdin"; . "$job/command.sh")
