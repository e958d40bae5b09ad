#!/bin/sh
mkdir -p $2
for file in $(ls $1); do
  cp $1/$file $2/ 2>/dev/null
done
exit 0
