#!/usr/bin/env bash
namespace=payroll
. ../lib.sh

ticket=$(changedesk open payroll 'Database migration')
k annotate cronjob payslips "changedesk/ticket=$ticket"
k patch cronjob payslips --patch '{"spec": {"suspend": true}}'
