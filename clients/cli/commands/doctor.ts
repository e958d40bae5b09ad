import { type Command, Option } from 'commander';
import type { DoctorOptions } from '../../sdk/doctor.js';
import { print, printJson } from '../output.js';

export function register(program: Command): void {
  program
    .command('doctor')
    .description('Check Temporal, the store, git, the sandbox and search, and say what to install')
    .addOption(
      new Option('--sandbox <name>', 'the sandbox to try').choices([
        'bubblewrap',
        'docker',
        'podman',
        'kubernetes',
      ]),
    )
    .option('--json', 'print JSON')
    .action(async ({ json, sandbox }: DoctorOptions & { json?: boolean }) => {
      const { doctor } = await import('../../sdk/doctor.js');
      const { oneLine } = await import('../../../domain/report/text.js');
      const checks = await doctor({ sandbox });
      const lines = checks.flatMap(({ name, status, detail, fix }) => [
        `${status.padEnd(8)}${name.padEnd(14)}${oneLine(detail)}`,
        ...(fix ? [`${' '.repeat(22)}${fix}`] : []),
      ]);
      if (json) printJson(checks);
      else print(lines.join('\n'));
      if (checks.some(({ status }) => status === 'failed')) process.exitCode = 1;
    });
}
