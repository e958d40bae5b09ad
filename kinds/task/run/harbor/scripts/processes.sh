# Prints the live processes as PID:START, but for this script's own and those in $1. With $2, it also kills them.
known=" $1 " kills=$2
read -r line </proc/$$/stat
set -- ${line##*) }
session=$4
for round in 1 2 3 4 5 6 7 8 9 10; do
  found=
  for file in /proc/[0-9]*/stat; do
    { read -r line <"$file"; } 2>/dev/null || continue
    pid=${line%% *}
    # After the program's name come its state, parent, process group and session. Its start is the twentieth.
    set -- ${line##*) }
    [ "$1" = Z ] || [ "$pid" = $$ ] || [ "$pid" = $PPID ] && continue
    [ "$session" != 0 ] && [ "$4" = "$session" ] && continue
    case $known in *" $pid:${20} "*) continue ;; esac
    echo "$pid:${20}"
    [ "$kills" ] && kill -s KILL "$pid" 2>/dev/null && found=yes
  done
  [ "$found" ] || break
done
exit 0
