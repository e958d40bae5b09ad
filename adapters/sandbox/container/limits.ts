import { Fault } from '../../../domain/orchestration/faults.js';
import { type ContainerSetting, toBytes } from '../../../domain/suite/sandbox.js';
import type { Sandbox } from '../sandbox.js';

/** In microseconds. Both engines use this period for `--cpus`. */
const cpuPeriod = 100_000;

interface Limit {
  key: string;
  flags: string[];
  /** Where a container reads it back, under cgroups v2 and v1. */
  files: [string, string];
  value: number;
}

function limitsOf({ memory, cpus, pids }: ContainerSetting): Limit[] {
  const limits: Limit[] = [];
  if (memory) {
    const value = toBytes(memory);
    const flags = [`--memory=${value}`, `--memory-swap=${value}`];
    limits.push({ key: 'memory', flags, files: ['memory.max', 'memory/memory.limit_in_bytes'], value });
  }
  if (cpus) {
    const value = Math.round(cpus * cpuPeriod);
    const flags = [`--cpu-period=${cpuPeriod}`, `--cpu-quota=${value}`];
    limits.push({ key: 'cpus', flags, files: ['cpu.max', 'cpu/cpu.cfs_quota_us'], value });
  }
  if (pids) {
    limits.push({
      key: 'pids',
      flags: [`--pids-limit=${pids}`],
      files: ['pids.max', 'pids/pids.max'],
      value: pids,
    });
  }
  return limits;
}

export function limitFlags(setting: ContainerSetting): string[] {
  return limitsOf(setting).flatMap(({ flags }) => flags);
}

/** An engine that has no cgroup to give accepts a limit and ignores it, so each is read back from inside. */
export async function checkLimits(
  setting: ContainerSetting,
  sandbox: Pick<Sandbox, 'exec'>,
  nameOf = (key: string) => `sandbox.${key}`,
): Promise<void> {
  const ignored: string[] = [];
  for (const { key, files, value } of limitsOf(setting)) {
    const { stdout } = await sandbox.exec({
      argv: ['cat', ...files.map((file) => `/sys/fs/cgroup/${file}`)],
    });
    if (Number.parseInt(stdout, 10) !== value) ignored.push(nameOf(key));
  }
  if (ignored.length === 0) return;
  const fix = 'Without root it needs cgroups v2, with the memory, cpu and pids controllers delegated';
  throw new IgnoredLimit(
    'permanent',
    `${setting.engine} does not enforce ${ignored.join(' or ')} here. ${fix}`,
  );
}

export class IgnoredLimit extends Fault {}
