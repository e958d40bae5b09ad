# Kills the command whose launcher is process $1: its session, and every descendant that has left that session.
# It uses only the shell's built-ins. Without /proc, as on macOS, it reaches the launcher's process group alone.
found=" $1 "
grew=yes
while [ "$grew" ]; do
  grew=
  for file in /proc/[0-9]*/stat; do
    read -r line <"$file" || continue
    pid=${line%% *}
    case $found in *" $pid "*) continue ;; esac
    # After the program's name come its state, parent, process group and session.
    set -- ${line##*) }
    case $found in *" $2 "* | *" $4 "*) found="$found$pid " grew=yes ;; esac
  done
done
# Killing each one's group too catches children that were forked during the search.
for pid in $found; do
  kill -s KILL -- "-$pid"
  kill -s KILL "$pid"
done
exit 0
