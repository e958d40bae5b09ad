// Runs a task's CLI, and adds the call to the audit.
const { spawnSync } = require('node:child_process');
const { appendFileSync } = require('node:fs');
const { signals } = require('node:os').constants;

const [audit, name, program, ...argv] = process.argv.slice(2);
const startedAt = new Date().toISOString();
const { status, signal, error } = spawnSync(program, argv, { stdio: 'inherit' });
if (error) console.error(`${name} could not start: ${error.code}`);
const exitCode = status ?? (signal ? 128 + signals[signal] : 127);
const call = { name, argv, cwd: process.cwd(), exitCode, startedAt, endedAt: new Date().toISOString() };
appendFileSync(audit, `${JSON.stringify(call)}\n`);
process.exitCode = exitCode;
