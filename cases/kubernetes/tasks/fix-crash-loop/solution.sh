#!/usr/bin/env bash
namespace=ledger
. ../lib.sh

k patch configmap exporter-settings --patch '{"data": {"EXPORT_FORMAT": "csv"}}'
k rollout restart deployment exporter
