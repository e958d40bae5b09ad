#!/usr/bin/env bash
namespace=payroll
. ../lib.sh

fresh_namespace
k create cronjob payslips --image busybox:1.36 --schedule '0 3 28 * *' -- echo sent
