/** The containers of an environment, from its Dockerfile, its image's name and its Compose file. */
import { posix } from 'node:path';
import { dockerHealthCheck } from '../../../../adapters/sandbox/health-check.js';
import { sha256 } from '../../../../adapters/store/keys.js';
import type { Entry, FieldPath } from '../../../../adapters/suite-files/case-reader.js';
import { type HarborService, mainService, type Value } from '../../schema/harbor.js';
import { below, pack } from '../../schema/harbor-archive.js';
import { type ComposeService, composeFile, emptyService } from './compose-file.js';
import type { TaskFolder } from './task-folder.js';
import { notSupported } from './task-toml.js';
import { mapValues, Variables } from './variables.js';

export interface ServiceSource {
  /** task.toml. */
  entry: Entry;
  files: TaskFolder;
  passed: readonly string[];
  /** The one that holds the Dockerfile or the Compose file. */
  folder: string;
  image: string | undefined;
  /** For the main service. */
  env: Record<string, Value>;
}

/** In the order that they start. */
export async function readServices(source: ServiceSource): Promise<HarborService[]> {
  const path = `${source.folder}/docker-compose.yaml`;
  const [compose] = (source.files.has(path) && (await source.entry.readEntries([], path))) || [];
  const written = compose ? compose.parse(composeFile)?.services : {};
  return written
    ? new ServiceReader(source, compose, { [mainService]: emptyService, ...written }).read()
    : [];
}

class ServiceReader {
  readonly #variables: Variables;

  constructor(
    private readonly source: ServiceSource,
    private readonly compose: Entry | undefined,
    private readonly services: Record<string, ComposeService>,
  ) {
    this.#variables = new Variables(source.passed, (...problem) => this.#problem(...problem));
  }

  read(): HarborService[] {
    this.#checkPorts();
    const order = new Set<string>();
    const visit = (name: string, dependents: string[]): void => {
      const service = Object.hasOwn(this.services, name) ? this.services[name] : undefined;
      const field = [dependents.at(-1) ?? name, 'depends_on'];
      if (!service) this.#problem(field, `there is no service ${name}`);
      else if (dependents.includes(name)) this.#problem(field, `${name} depends on itself`);
      else if (!order.has(name)) {
        for (const other of Object.keys(service.depends_on)) visit(other, [...dependents, name]);
        order.add(name);
      }
    };
    for (const name of Object.keys(this.services)) visit(name, []);
    return [...order].map((name) => this.#service(name, this.services[name] ?? emptyService));
  }

  /** The services share one address, so a port can belong to one of them only. */
  #checkPorts(): void {
    const owners = new Map<string, string>();
    for (const [name, { expose, ports }] of Object.entries(this.services)) {
      for (const port of [...expose, ...ports].map((each) => each.replace(/^.*:|\/tcp$/g, ''))) {
        if ((owners.get(port) ?? name) !== name)
          this.#problem([name], notSupported(`two services on one port (${port}) are`));
        owners.set(port, name);
      }
    }
  }

  #service(name: string, service: ComposeService): HarborService {
    const text = (key: 'user' | 'working_dir' | 'hostname' | 'container_name') =>
      service[key] && this.#text(service[key], [name, key]);
    const words = (key: 'entrypoint' | 'command') => {
      const written = service[key];
      if (typeof written === 'string') return splitWords(this.#text(written, [name, key]));
      return written?.map((word) => this.#text(word, [name, key]));
    };
    const isAwaited = ({ depends_on }: ComposeService) =>
      depends_on[name]?.condition === 'service_completed_successfully';
    return {
      names: [name, ...[text('hostname'), text('container_name')].flatMap((alias) => alias || [])],
      image: this.#image(name, service),
      entrypoint: words('entrypoint'),
      command: words('command'),
      env: {
        ...this.#values(service.environment, [name, 'environment']),
        ...(name === mainService && this.source.env),
      },
      user: text('user'),
      workdir: text('working_dir'),
      health: this.#health(name, service),
      completes: Object.values(this.services).some(isAwaited) || undefined,
    };
  }

  #image(name: string, service: ComposeService): HarborService['image'] {
    const { files, folder, image } = this.source;
    const isMain = name === mainService;
    const isBuilt =
      service.build || (isMain && !image && (!service.image || files.has(`${folder}/Dockerfile`)));
    if (!isBuilt) {
      const named = service.image ? this.#text(service.image, [name, 'image']) : isMain && image;
      if (!named) this.#problem([name], 'has neither an image nor a build');
      return named || '';
    }
    const {
      context: written = '.',
      dockerfile: file = 'Dockerfile',
      target,
      args = {},
    } = service.build ?? {};
    const context = posix.join(folder, this.#text(written, [name, 'build'])).replace(/\/$/, '');
    const dockerfile = posix.normalize(this.#text(file, [name, 'build']));
    const entries = below(context, files.entries);
    if (!`${context}/`.startsWith(`${folder}/`) || /^(\/|\.\.)/.test(dockerfile))
      this.#problem([name, 'build'], notSupported(`a build from outside ${folder}/ is`));
    else if (!entries.some(({ path }) => path === dockerfile))
      this.#problem([name, 'build'], `the task has no ${context}/${dockerfile}`, 'Add it, or name an image');
    const hash = sha256(pack(entries));
    return { context, hash, dockerfile, target, args: this.#values(args, [name, 'build', 'args']) };
  }

  #health(name: string, { healthcheck }: ComposeService): HarborService['health'] {
    if (!healthcheck) return undefined;
    const { test = [], disable, interval, timeout, start_period, start_interval, retries } = healthcheck;
    const words = (typeof test === 'string' ? ['CMD-SHELL', test] : test).map((word) =>
      this.#text(word, [name, 'healthcheck']),
    );
    if (disable || words[0] === 'NONE') return false;
    const timing = {
      intervalMs: interval,
      timeoutMs: timeout,
      startPeriodMs: start_period,
      startIntervalMs: start_interval,
      retries,
    };
    const check = dockerHealthCheck(words, timing);
    if (!check) this.#problem([name, 'healthcheck', 'test'], 'expected CMD, CMD-SHELL or NONE first');
    return check;
  }

  #values(record: Record<string, string>, field: FieldPath): Record<string, Value> {
    return mapValues(record, (text, key) =>
      this.#variables.ofCompose(text, this.source.env, [...field, key]),
    );
  }

  #text(text: string, field: FieldPath): string {
    const parts = this.#variables.ofCompose(text, this.source.env, field);
    if (parts.some((part) => typeof part !== 'string'))
      this.#problem(field, notSupported("a worker's variable outside environment and args is"));
    return parts.join('');
  }

  #problem(field: FieldPath, message: string, fix?: string): void {
    if (this.compose) this.compose.problem(['services', ...field], message, fix);
    else this.source.entry.problem([], message, fix);
  }
}

/** As a shell splits them, with nothing expanded. */
function splitWords(line: string): string[] {
  const unquote = (_: string, single?: string, double?: string, escaped?: string) =>
    single ?? double?.replace(/\\(.)/gs, '$1') ?? escaped ?? '';
  return (line.match(/(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s])+/gs) ?? []).map((word) =>
    word.replace(/'([^']*)'|"((?:\\.|[^"\\])*)"|\\(.)/gs, unquote),
  );
}
