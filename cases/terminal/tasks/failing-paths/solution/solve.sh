#!/bin/sh
cd /app/logs
{ cat access.log; zcat access.log.1.gz; } |
  awk '$7 ~ /^5/ { sub(/\?.*/, "", $5); count[$5]++ } END { for (path in count) print count[path], path }' |
  sort -k1,1nr -k2,2 >/app/failing.txt
