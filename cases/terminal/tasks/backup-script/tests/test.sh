#!/bin/sh
# Each reward is one thing that the script must do.
work=$(mktemp -d)
copies() {
  mkdir -p "$(dirname "$work/$1/source/$2")" && echo kept >"$work/$1/source/$2"
  /app/backup.sh "$work/$1/source" "$work/$1/target" >&2
  cmp "$work/$1/source/$2" "$work/$1/target/$2" >&2 && echo 1 || echo 0
}
/app/backup.sh "$work/absent" "$work/target" && refuses=0 || refuses=1
cat >/logs/verifier/reward.json <<END
{
  "spaces": $(copies 'with spaces' 'tax return.txt'),
  "hidden": $(copies hidden .profile),
  "nested": $(copies nested photos/2024/cat.jpg),
  "refuses": $refuses
}
END
