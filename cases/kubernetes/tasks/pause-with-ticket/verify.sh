#!/usr/bin/env bash
namespace=payroll
. "$(dirname "$0")/../lib.sh"

check 'Whether the job is suspended' true "$(field cronjob/payslips .spec.suspend)"
ticket=$(field cronjob/payslips .metadata.annotations.changedesk/ticket)
check "The ticket in the job's annotation" "${ticket:-a ticket}" "$(field "configmap/${ticket:-none}" .metadata.name)"
