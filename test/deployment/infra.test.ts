import { cpSync, mkdirSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { execa } from 'execa';
import { describe, expect, onTestFinished, test } from 'vitest';
import { parse, parseAllDocuments } from 'yaml';
import { onPath, requireProgram } from '../../adapters/programs/programs.js';
import { waitUntil } from '../../adapters/programs/servers.js';
import { buildImage, privatePodman } from '../adapters/sandbox/podman.js';
import { folders } from '../adapters/sandbox/scene.js';
import { lacksControlPlane, testCluster } from '../kinds/ops/support/cluster.js';
import { lacksOnPath, lacksPrograms } from '../support/programs.js';
import { using } from '../support/using.js';

const folder = folders();
const run = async (program, args, env = {}) =>
  execa(await requireProgram(program, process.env), args, { env });

/** The CLI refuses an unknown command or flag with 2, before it gets to a wrong variable. */
async function expectToParse(args) {
  const env = { RETRIAL_STORE: 'nowhere://', RETRIAL_API_TOKEN: 'made-up-token-of-some-length' };
  const { stderr } = await execa('node', ['dist/clients/cli/main.js', ...args], { env, reject: false });
  expect(stderr).toContain('RETRIAL_STORE is nowhere://');
}

describe.skipIf(lacksPrograms('docker-compose'))('Compose', () => {
  const config = (env) =>
    run(
      'docker-compose',
      ['-f', 'infra/compose/compose.yaml', '--env-file', 'infra/compose/example.env', 'config'],
      env,
    );

  test('the file is valid, publishes ports on loopback only, and runs commands that exist', async () => {
    const { services } = parse(
      (await config({ POSTGRES_PASSWORD: 'a', S3_SECRET: 'b', RETRIAL_API_TOKEN: 'c' })).stdout,
    );
    const addresses = Object.values(services).flatMap(({ ports = [] }) => ports.map((port) => port.host_ip));
    expect(new Set(addresses)).toEqual(new Set(['127.0.0.1']));
    for (const name of ['api', 'worker']) await expectToParse(services[name].command);
  });

  test('it has no default secrets', () => expect(config()).rejects.toThrow('set it in .env'));
});

test.skipIf(lacksPrograms('cfn-lint'))('cfn-lint passes the AWS template', async () => {
  const program = await requireProgram('cfn-lint', process.env);
  // The launcher in conda-forge's package imports a module that cfn-lint no longer has.
  const [command, ...args] = onPath('cfn-lint', process.env)
    ? [program]
    : [join(program, '../python'), '-c', 'from cfnlint.runner import main; main()'];
  expect((await execa(command, [...args, 'infra/aws/template.yaml'])).stdout).toBe('');
});

test.skipIf(lacksPrograms('actionlint'))('actionlint passes the gate', async () => {
  expect((await run('actionlint', ['infra/github-actions/gate.yaml'])).stdout).toBe('');
});

/** Enough of KEDA's type for the server to take it. The Job inside is checked as a Job. */
const scaledJobType = {
  apiVersion: 'apiextensions.k8s.io/v1',
  kind: 'CustomResourceDefinition',
  metadata: { name: 'scaledjobs.keda.sh' },
  spec: {
    group: 'keda.sh',
    scope: 'Namespaced',
    names: { kind: 'ScaledJob', plural: 'scaledjobs' },
    versions: [
      {
        name: 'v1alpha1',
        served: true,
        storage: true,
        schema: { openAPIV3Schema: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } },
      },
    ],
  },
};

test.skipIf(lacksControlPlane())('an API server takes the Kubernetes manifests', async () => {
  const cluster = await using(testCluster());
  const ask = (command, input?) => cluster.kubectl(command.split(' '), JSON.stringify(input));
  await ask('create -f -', scaledJobType);
  await ask('create namespace retrial');
  await waitUntil('the type', () => ask('get scaledjobs -o json').catch(() => false), { everyMs: 500 });

  const manifests = parseAllDocuments(await ask('kustomize infra/kubernetes')).map((document) =>
    document.toJS(),
  );
  const jobs = manifests
    .filter(({ kind }) => kind === 'ScaledJob')
    .map(({ metadata, spec }) => ({
      apiVersion: 'batch/v1',
      kind: 'Job',
      metadata,
      spec: spec.jobTargetRef,
    }));
  const items = [...manifests, ...jobs];
  const said = await ask('apply --dry-run=server --validate=strict -f -', {
    apiVersion: 'v1',
    kind: 'List',
    items,
  });
  expect(said.match(/\(server dry run\)/g)).toHaveLength(9);
  for (const { image, args } of items.flatMap(({ spec }) => spec?.template?.spec.containers ?? [])) {
    expect(image).toMatch(/^registry.example.com/);
    await expectToParse(args);
  }
});

// The stages that download are replaced by this machine's Node and this checkout's build.
test.skipIf(lacksOnPath('podman', 'crun', 'busybox'))(
  "Podman builds the Dockerfile's last stage, and the CLI runs in it",
  async () => {
    const { podman, leave } = await privatePodman(folder());
    onTestFinished(leave);
    const [system, build] = [folder({ 'usr/bin/env': '' }), folder()];
    await cp(onPath('busybox', process.env), join(system, 'usr/bin/env'), { dereference: true });
    await buildImage(podman, 'localhost/system', system);
    mkdirSync(join(build, 'package/node_modules'), { recursive: true });
    for (const name of ['package.json', 'dist', 'cases'])
      cpSync(name, join(build, 'package', name), { recursive: true });
    const stages = [
      '--build-context=system=container-image://localhost/system',
      `--build-context=build=${build}`,
    ];
    const offline = ['--pull-never', '--isolation=chroot'];
    await podman(
      'build',
      ...offline,
      ...stages,
      '--target=worker',
      '--tag=retrial',
      `--file=${resolve('infra/Dockerfile')}`,
      folder(),
    );
    const modules = `--volume=${resolve('node_modules')}:/opt/retrial/node_modules:ro`;
    const { stdout } = await podman('run', '--rm', '--network=none', modules, 'retrial', 'init');
    expect(stdout).toContain('suite.yaml');
  },
);
