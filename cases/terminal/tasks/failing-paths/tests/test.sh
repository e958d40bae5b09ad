#!/bin/sh
if diff /tests/expected.txt /app/failing.txt; then reward=1; else reward=0; fi
echo $reward >/logs/verifier/reward.txt
