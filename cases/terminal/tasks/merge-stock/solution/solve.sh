#!/bin/sh
echo sku,count >/app/total.csv
awk -F '[,;]' '
  { sub(/\r$/, "") }
  FNR == 1 { for (at = 1; at <= NF; at++) column[$at] = at; next }
  NF { total[toupper($column["sku"])] += $column["count"] }
  END { for (sku in total) print sku "," total[sku] }
' /app/stock/*.csv | sort >>/app/total.csv
