#!/bin/sh
if diff /tests/expected.csv /app/total.csv; then reward=1; else reward=0; fi
echo $reward >/logs/verifier/reward.txt
