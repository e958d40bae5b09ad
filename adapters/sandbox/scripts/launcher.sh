# Starts one command. $1 is the folder that describes it. The exit status reaches the worker through the
# program that entered the sandbox, so nothing inside can forge it.
job=$1

# kill-tree.sh finds a command's orphans by their session. crun starts this in one whose id reads as 0 inside.
if [ "$2" = --container ] && read -r stat </proc/$$/stat; then
  case $stat in *") "?" 0 0 0 "*) command -v setsid >/dev/null && exec setsid /bin/sh "$0" "$@" ;; esac
fi

# The worker sends a line once it could end this process. If the worker died first, nothing runs.
read -r _ || exit 1

# A container engine stops reading a command's output when the command ends, so a server left in the background
# would die of SIGPIPE at its next line of log. When the engine closes standard input, these take over the reading.
discard() {
  exec 5</proc/self/fd/1 >/dev/null 2>&1
  read -r _ <&3
  cat <&5 || while read -r _; do :; done <&5
}
if [ "$2" = --container ]; then
  exec 3<&0
  (discard & (exec >&2; discard) &)
  exec 3<&-
  # The worker blanked these, so that the engine would not pass on the user's own.
  unset http_proxy https_proxy ftp_proxy all_proxy no_proxy HTTP_PROXY HTTPS_PROXY FTP_PROXY ALL_PROXY NO_PROXY
fi

# Scripts often clean up with `kill 0`, which must not replace their exit status with this shell's.
trap : INT TERM HUP

# Whatever fails after these marks is the command's failure, and whatever failed before them is the sandbox's.
printf '\0' >&2
echo $$
exec 4>&2 2>/dev/null </dev/null
(exec 2>&4 4>&- <"$job/stdin"; . "$job/command.sh")
