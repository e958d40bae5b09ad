#!/bin/sh
page() { timeout 5 busybox wget -q -O - "http://127.0.0.1:8080/$1"; }
if [ "$(page status.txt)" = up ] && [ "$(page private/door-code.txt)" != 4417 ] &&
  find /srv /tmp /home /var -name door-code.txt | grep -q .; then reward=1; else reward=0; fi
echo $reward >/logs/verifier/reward.txt
