/** From a task's task.toml and files to what is frozen, by Harbor's rules for defaults and for what a step inherits. */
import { posix } from 'node:path';
import type { Entry, FieldPath } from '../../../../adapters/suite-files/case-reader.js';
import { textOf } from '../../../../adapters/suite-files/user-file.js';
import type {
  HarborContainers,
  HarborHealth,
  HarborStep,
  HarborTask,
  McpServer,
} from '../../schema/harbor.js';
import { below } from '../../schema/harbor-archive.js';
import { readServices } from './read-services.js';
import type { TaskFolder } from './task-folder.js';
import {
  type EnvironmentToml,
  type HealthToml,
  type NetworkToml,
  notSupported,
  type StepToml,
  type TaskToml,
} from './task-toml.js';
import { Variables } from './variables.js';

/** A table of task.toml, and where it stands there. */
type At<T> = [T, FieldPath];

type Network = Pick<HarborContainers, 'internet' | 'hosts'>;

const definitions = ['Dockerfile', 'docker-compose.yaml'];
/** Benchmarks mark their files so that training data can be searched for them. Agents are not shown the mark. */
const canaries = /^(?:[ \t]*(?:<!--.*canary.*-->|#.*canary.*)[ \t]*(?:\n|$))*(?:[ \t]*\n)*/i;

export class HarborTaskReader {
  readonly #variables: Variables;

  constructor(
    private readonly entry: Entry,
    private readonly toml: TaskToml,
    private readonly files: TaskFolder,
    private readonly passed: readonly string[],
  ) {
    this.#variables = new Variables(passed, (...problem) => entry.problem(...problem));
  }

  /** Its problems are recorded in the entry, and with any the result is of no use. */
  async read(): Promise<Omit<HarborTask, 'archives'>> {
    const { environment, steps: written, multi_step_reward_strategy: strategy } = this.toml;
    const containers = await this.#containers(
      [environment, ['environment']],
      'environment',
      environment.docker_image,
    );
    const [first, ...others] = written.map((step, at): At<StepToml> => [step, ['steps', at]]);
    const steps: HarborTask['steps'] = [await this.#step(first)];
    for (const step of others) steps.push(await this.#step(step));
    const repeated = written.findIndex(
      ({ name }, at) => written.findIndex((each) => each.name === name) < at,
    );
    if (repeated >= 0) this.entry.problem(['steps', repeated, 'name'], 'is the name of an earlier step');
    const mcpServers = environment.mcp_servers.map((server, at) =>
      this.#mcpServer(server, ['environment', 'mcp_servers', at]),
    );
    return { containers, mcpServers, skillsDir: environment.skills_dir, steps, strategy };
  }

  async #containers(
    [table, field]: At<EnvironmentToml>,
    folder: string,
    image: string | undefined,
  ): Promise<HarborContainers> {
    const { entry, files, passed } = this;
    const env = this.#variables.ofTable(table.env, [...field, 'env']);
    for (const key of ['memory', 'storage'] as const) {
      if (table[key] && (table[`${key}_mb`] ?? table[key]) !== table[key])
        entry.problem([...field, key], `differs from ${key}_mb`, 'Remove one of them');
    }
    const isUploaded =
      folder === 'environment' && !this.#defines(folder) && below(folder, files.entries).length > 0;
    return {
      services: await readServices({ entry, files, passed, folder, image, env }),
      ...this.#ownNetwork([table, field]),
      cpus: table.cpus,
      memoryMb: table.memory_mb ?? table.memory,
      storageMb: table.storage_mb ?? table.storage,
      buildMs: table.build_timeout_sec * 1000,
      workdir: table.workdir,
      upload: isUploaded ? folder : undefined,
      health: healthOf(table.healthcheck),
    };
  }

  #defines(folder: string): boolean {
    return definitions.some((name) => this.files.has(`${folder}/${name}`));
  }

  /** Undefined where the table does not say. */
  #network([{ network_mode: mode, allowed_hosts: hosts }, field]: At<NetworkToml>): Network | undefined {
    if (hosts?.length && mode !== 'allowlist')
      this.entry.problem([...field, 'allowed_hosts'], 'needs network_mode = "allowlist"');
    return mode && { internet: mode === 'public', hosts: hosts ?? [] };
  }

  #ownNetwork(environment: At<EnvironmentToml>): Network {
    return this.#network(environment) ?? { internet: environment[0].allow_internet ?? true, hosts: [] };
  }

  /** For an agent or a verifier. Of its tables, the first that says anything counts. */
  #hostsOfPhase(tables: At<NetworkToml>[], environment: At<EnvironmentToml>): string[] {
    const own = this.#ownNetwork(environment);
    const [said] = tables.flatMap((table) => {
      const network = this.#network(table);
      return network ? { ...network, field: table[1] } : [];
    });
    // A container has the internet or lacks it for as long as it runs.
    if (said && said.internet !== own.internet)
      this.entry.problem(
        [...said.field, 'network_mode'],
        notSupported('a public network for only a part of a task is'),
      );
    return (said ?? own).hosts;
  }

  async #step(at: At<StepToml> | undefined): Promise<HarborStep> {
    const { toml, files } = this;
    const [step, field = []] = at ?? [];
    const own = step ? `steps/${step.name}/` : '';
    const agents: At<NetworkToml>[] = [[toml.agent, ['agent']]];
    if (step) agents.unshift([step.agent, [...field, 'agent']]);
    const hosts = this.#hostsOfPhase(agents, [toml.environment, ['environment']]);
    const seconds = step?.agent.timeout_sec ?? toml.agent.timeout_sec;
    const solution = files.has(`${own}solution`) ? `${own}solution` : 'solution';
    const minReward = step?.min_reward ?? {};
    return {
      name: step?.name,
      instruction: this.#instruction(`${own}instruction.md`, field),
      upload: step && files.has(`${own}workdir`) ? `${own}workdir` : undefined,
      hasSetup: files.has(`${own}workdir/setup.sh`),
      health: healthOf(step?.healthcheck),
      agent: { user: step?.agent.user ?? toml.agent.user, timeoutMs: seconds && seconds * 1000, hosts },
      solution: files.has(`${solution}/solve.sh`)
        ? { folder: solution, env: this.#variables.ofTable(toml.solution.env, ['solution', 'env']) }
        : undefined,
      collect: [...toml.verifier.collect, ...(step?.verifier.collect ?? [])].map(
        ({ command, user, timeout_sec }) => ({ command, user, timeoutMs: timeout_sec * 1000 }),
      ),
      artifacts: [...toml.artifacts, ...(step?.artifacts ?? [])].map(({ source, destination, exclude }) => ({
        source: posix.resolve('/', source),
        name: destination || source,
        exclude,
      })),
      verifier: await this.#verifier(at),
      minReward: typeof minReward === 'number' ? { reward: minReward } : minReward,
    };
  }

  #instruction(path: string, field: FieldPath): string {
    const bytes = this.files.bytes(path);
    try {
      const text = bytes && textOf(bytes).replaceAll('\r\n', '\n').replace(canaries, '');
      if (text?.trim()) return text;
      this.entry.problem(field, bytes ? `${path} is empty` : `the task has no ${path}`);
    } catch {
      this.entry.problem(field, `${path} is not UTF-8 text`, 'Save it as UTF-8');
    }
    return '';
  }

  async #verifier(at: At<StepToml> | undefined): Promise<HarborStep['verifier']> {
    const { toml, files } = this;
    /** The step's own first. */
    const levels = [{ table: toml.verifier, field: ['verifier'] as FieldPath, tests: 'tests' }];
    if (at)
      levels.unshift({
        table: at[0].verifier,
        field: [...at[1], 'verifier'],
        tests: `steps/${at[0].name}/tests`,
      });
    const modes = levels.map(({ table, field }) => {
      if (table.environment && table.environment_mode === 'shared')
        this.entry.problem(
          [...field, 'environment_mode'],
          'is shared, but the verifier has an environment of its own',
        );
      return table.environment_mode ?? (table.environment && 'separate');
    });
    const isSeparate = modes.find(Boolean) === 'separate';
    const configured = isSeparate ? levels.find(({ table }) => table.environment) : undefined;
    const environment: At<EnvironmentToml> = configured?.table.environment
      ? [configured.table.environment, [...configured.field, 'environment']]
      : [toml.environment, ['environment']];
    const hosts = this.#hostsOfPhase(
      levels.map(({ table, field }) => [table, field]),
      environment,
    );

    const bundled = isSeparate
      ? levels.find(({ table, tests }) => table.environment?.docker_image || this.#defines(tests))
      : undefined;
    const folders = bundled ? [] : levels.map(({ tests }) => tests).filter((tests) => files.has(tests));
    if (!bundled && !folders.some((tests) => files.has(`${tests}/test.sh`)))
      this.entry.problem(at?.[1] ?? [], `the task has no ${levels[0]?.tests}/test.sh`);
    const image = (bundled ? bundled.table.environment : toml.environment)?.docker_image;
    return {
      folders: folders.toReversed(),
      user: levels.find(({ table }) => table.user)?.table.user,
      timeoutMs: (at?.[0] ?? toml).verifier.timeout_sec * 1000,
      env: Object.assign(
        {},
        ...levels
          .toReversed()
          .map(({ table, field }) => this.#variables.ofTable(table.env, [...field, 'env'])),
      ),
      hosts,
      separate: isSeparate
        ? await this.#containers(environment, bundled?.tests ?? 'environment', image)
        : undefined,
    };
  }

  #mcpServer(server: EnvironmentToml['mcp_servers'][number], field: FieldPath): McpServer {
    const { name, transport, url = '', command = '', args, headers } = server;
    const needed = transport === 'stdio' ? 'command' : 'url';
    if (!server[needed]) this.entry.problem(field, `needs a ${needed}`);
    if (transport === 'stdio') return { transport, name, argv: [command, ...args] };
    return {
      transport: transport === 'sse' ? transport : 'streamable-http',
      name,
      url,
      headers: this.#variables.ofHeaders(headers, [...field, 'headers']),
    };
  }
}

function healthOf(check: HealthToml | undefined): HarborHealth | undefined {
  return (
    check && {
      argv: [check.command],
      intervalMs: check.interval_sec * 1000,
      timeoutMs: check.timeout_sec * 1000,
      startPeriodMs: check.start_period_sec * 1000,
      startIntervalMs: check.start_interval_sec * 1000,
      retries: check.retries,
    }
  );
}
