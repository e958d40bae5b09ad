import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { lacksPrograms } from '../../support/programs.js';
import { project } from '../../support/project.js';
import { scriptedModel } from '../../support/scripted-model.js';
import { lacksControlPlane, testCluster } from './support/cluster.js';
import { bash, task } from './support/tasks.js';

describe.skipIf(lacksControlPlane() || lacksPrograms('pwsh', 'bwrap'))('retrial k8s run', () => {
  let cluster: Awaited<ReturnType<typeof testCluster>>;
  let p: Awaited<ReturnType<typeof project>>;
  const read = (path) => readFile(join(p.dir, path), 'utf8');
  const row = async (folder) => parse(await read(`${folder}/results.yaml`));
  const k8s = (...args) =>
    p.cli('k8s', 'run', '--kubeconfig', cluster.kubeconfig, '--concurrency', '4', '--json', ...args);

  beforeAll(async () => {
    cluster = await testCluster();
    p = await project({}, { USERS_OWN: 'from the user', SOME_TOKEN: 'made-up-token-of-the-user' });
  });
  afterAll(() => Promise.all([cluster.close(), p.close()]));

  describe('with flags', () => {
    const made = 'kubectl get configmap made';
    let run: { exitCode: number; stdout: string };

    beforeAll(async () => {
      await p.write({
        // Does as its prompt says.
        agent: bash('echo "$*" > "$K8S_AI_BENCH_TASK_OUTPUT_DIR/args.txt"; eval "$(cat)"'),
        ...task('group/solved', {
          setup: 'echo "setup has $USERS_OWN"',
          prompt:
            'kubectl create configmap made; kubectl config set-context --current --namespace other; echo "$USERS_OWN $SOME_TOKEN" | tee "$K8S_AI_BENCH_TASK_OUTPUT_DIR/trace.yaml"',
          verifier: `${made} && grep -q 'configmap/made created' "$K8S_AI_BENCH_TASK_OUTPUT_DIR/log.txt"`,
          cleanup: 'echo cleaning; exit 1',
        }),
        ...task('unsolved', { prompt: 'true', verifier: 'echo not there; exit 3' }),
        ...task('answered', {
          prompt: 'printf "wrong\\nRunning: x\\nright"',
          expect: [{ contains: 'r.ght', notContains: 'wrong' }],
        }),
        ...task('crashed', { prompt: 'echo dying; exit 7', verifier: 'false' }),
        ...task('slow', { prompt: 'sleep 600', verifier: 'false', timeout: '1s' }),
        ...task('broken', {
          setup: 'echo no luck >&2; exit 1',
          verifier: 'true',
          cleanup: `touch ${p.dir}/cleaned`,
        }),
        ...task('needs-program', { prompt: 'true', verifier: 'no-such-program | grep x' }),
        ...task('needs-node', { prompt: 'true', verifier: 'kubectl wait --for=condition=Ready pod/a' }),
        ...task('peeking', {
          prompt: 'grep -rl "hidden[-]mark" tasks/peeking tasks/common out "$RETRIAL_HOME"; echo looked',
          verifier: 'false hidden-mark ../common/check.py',
          expect: [{ contains: '^looked' }],
        }),
        'tasks/common/check.py': 'hidden-mark',
        'out/earlier.txt': 'hidden-mark',
        ...task('as-upstream', {
          setup: `sleep 600 & echo $! > ${p.dir}/background`,
          prompt: 'cd "$K8S_AI_BENCH_TASK_OUTPUT_DIR"; mkdir log.txt; touch shut; chmod 0 shut',
          verifier: 'test -f ./tasks/as-upstream/task.yaml && kill -0 "$(cat background)"',
        }),
        ...task('windows', { prompt: 'true', verifier: 'true' }),
        'tasks/windows/verifier.sh': Buffer.from('\uFEFF#!/bin/bash\r\nset -e\r\nexit 0\r\n'),
        'tasks/powershell/task.yaml': {
          script: [{ prompt: 'kubectl create configmap ps' }],
          verifier: 'verify.ps1',
        },
        'tasks/powershell/verify.ps1':
          'Write-Output "pwsh has $env:USERS_OWN"\r\nkubectl get configmap ps\r\nexit $LASTEXITCODE\r\n',
      });
      run = await k8s(
        ...[
          '-agent-bin',
          './agent',
          '--output-dir=out',
          '--cluster-creation-policy=DoNotCreate',
          '--id',
          'flags',
        ],
        ...['--llm-provider', 'openai', '--models', 'org/m', '--quiet=false', '--mcp-client'],
      );
    });

    it("writes the original's row", async () => {
      expect(await row('out/group/solved')).toEqual({
        name: 'group/solved',
        llmConfig: {
          id: 'shim_disabled-openai-org/m',
          provider: 'openai',
          model: 'org/m',
          enableToolUseShim: false,
          quiet: false,
          mcpClient: true,
        },
        result: 'success',
        error: '',
      });
    });

    it("gives the agent kubectl-ai's arguments", async () => {
      expect(await read('out/unsolved/args.txt')).toMatch(
        /^--kubeconfig \S+ --llm-provider openai --enable-tool-use-shim=false --quiet=false --model org\/m --trace-path \S+\/trace.yaml --skip-permissions --show-tool-output --mcp-client\n$/,
      );
    });

    it("gives scripts and agent the user's environment, says so, and stores no secret of it", async () => {
      expect(await read('out/group/solved/log.txt')).toMatch(
        /^setup has from the user\n[\s\S]*\[redacted\][\s\S]*cleaning\n$/,
      );
      expect(await read('out/group/solved/trace.yaml')).toBe('from the user [redacted]\n');
      expect(run.stdout).toContain("the user's environment, files and network");
      expect(run.stdout).toContain('provider kubeconfig, context retrial');
    });

    it.each(['answered', 'windows', 'powershell', 'peeking', 'as-upstream'])(
      'passes the task %s',
      async (name) => {
        expect((await row(`out/${name}`)).result).toBe('success');
      },
    );

    it("tells the agent's failures in the original's words", async () => {
      expect((await row('out/unsolved')).failures).toEqual([
        {
          message: `verifier script failed: running command ${p.dir}/tasks/unsolved/verifier.sh: exit status 3\n---LOG---\nnot there\n`,
        },
      ]);
      expect(await row('out/crashed')).toMatchObject({
        result: 'error',
        error: expect.stringContaining('agent encountered error: exit status 7'),
      });
      expect((await row('out/slow')).failures[0].message).toBe('task timed out after 1s');
    });

    it.each([
      ['broken', /setup.sh failed with exit status 1: no luck/],
      ['needs-program', /The verifier could not run: .*no-such-program: command not found/],
      ['needs-node', /needs a node and the cluster has none/],
    ])('does not score infrastructure as failure: %s', async (name, error) => {
      expect(await row(`out/${name}`)).toMatchObject({ result: '', error: expect.stringMatching(error) });
    });

    it('leaves errors out of the rate, exits with 1, and cleans up after a failed setup', async () => {
      expect(JSON.parse(run.stdout).variants).toMatchObject([
        { scored: 9, errors: 3, passRate: { value: 6 / 9 } },
      ]);
      expect(run.exitCode).toBe(1);
      expect(await read('cleaned')).toBe('');
    });

    it('keeps models and iterations apart, never runs a task twice at once, and can write the folders again', async () => {
      const mark = `${p.dir}/busy`;
      await p.write(
        task('alone', {
          setup: `mkdir ${mark}`,
          prompt: 'sleep 0.5; echo ok',
          expect: [{ contains: 'ok' }],
          cleanup: `rmdir ${mark}`,
        }),
      );
      const flags = [
        '--agent-bin',
        './agent',
        '--cluster-provider',
        'kubeconfig',
        '--task-pattern',
        'alone',
        '--models',
        'a,b',
        '--iterations',
        '2',
      ];
      expect((await k8s(...flags, '--output-dir', 'many', '--id', 'many')).exitCode).toBe(0);
      expect((await p.rows('many')).map(({ outcome, tries }) => `${outcome} ${tries}`)).toEqual(
        Array(4).fill('pass 1'),
      );
      await k8s(...flags, '--output-dir', 'again', '--resume', 'many');
      expect(await row('again/iteration-2/alone/shim_disabled-gemini-b')).toMatchObject({
        iteration: 2,
        llmConfig: { model: 'b' },
      });
    });
  });

  describe('with a matrix file', () => {
    const literalKey = 'made-up-key-in-the-file';
    const names = ['generic', 'direct', 'codex', 'claude', 'openclaw', 'hermes'];
    const folder = (name) => `matrix-out/iteration-1/by-${name}/${name}/org-m/task-skills`;
    let model: Awaited<ReturnType<typeof scriptedModel>>;

    beforeAll(async () => {
      model = await scriptedModel(({ body }) => {
        if (body.model !== 'm') return { text: `done by ${body.model}` };
        return {
          text: ['Let me look.', '<command>peek inspect "a pod"</command>', '<final>done</final>'][
            body.messages.length / 2 - 1
          ],
        };
      });
      const bridged = (id, env) => ({
        id,
        bin: './k8s-ai-agent-bridge',
        adapter: 'generic-stdin',
        args: ['--agent', id],
        env,
      });
      const cliExpect = [{ name: 'peek', required: true, argvContains: ['inspect', 'pod'] }];
      const fields = {
        generic: {
          skills: ['debug/SKILL.md'],
          clis: [{ name: 'peek', path: 'peek' }],
          cliExpect,
          expect: [{ contains: 'peeked with from the user' }],
        },
        direct: {
          script: [{ prompt: 'Go', args: ['pod'] }],
          cliExpect,
          verifier: 'grep -q inspect "$K8S_AI_BENCH_CLI_AUDIT"',
        },
        codex: { expect: [{ contains: '^exec --ephemeral .*--model chosen.*: by-codex' }] },
        claude: { expect: [{ contains: '^-p --output-format text: by-claude' }] },
        openclaw: { expect: [{ contains: 'done by openclaw/mine' }] },
        hermes: { expect: [{ contains: 'done by hermes-agent' }] },
      };
      await p.write({
        ...Object.assign({}, ...names.map((name) => task(`by-${name}`, { agent: name, ...fields[name] }))),
        'skills/debug/SKILL.md': 'Peek first.',
        'clis/peek': bash('echo "peeked with $GIVEN"'),
        'stand-in-cli': bash('echo "$*: $(cat)"'),
        'matrix.yaml': {
          ...{ tasksDir: './tasks', outputDir: 'matrix-out', skillsDir: './skills', clisDir: './clis' },
          clusterCreationPolicy: 'DoNotCreate',
          agents: [
            {
              id: 'generic',
              bin: './generic-llm-agent',
              adapter: 'generic-stdin',
              args: ['--max-iterations', '3'],
              env: { GIVEN: `\${USERS_OWN}` },
            },
            { id: 'direct', bin: './clis/peek', adapter: 'direct-cli', args: ['inspect'] },
            bridged('codex', { CODEX_BIN: './stand-in-cli', CODEX_MODEL: 'chosen' }),
            bridged('claude', { CLAUDE_BIN: './stand-in-cli' }),
            bridged('openclaw', {
              OPENCLAW_BASE_URL: model.url,
              OPENCLAW_GATEWAY_TOKEN: `\${SOME_TOKEN}`,
              OPENCLAW_AGENT_TARGET: 'openclaw/mine',
            }),
            bridged('hermes', { HERMES_BASE_URL: model.url, HERMES_GATEWAY_TOKEN: literalKey }),
          ],
          models: [
            {
              id: 'org/m',
              provider: 'openai',
              model: 'm',
              env: { OPENAI_API_BASE: model.url, OPENAI_API_KEY: literalKey },
            },
          ],
          runs: { taskPattern: '^by-' },
        },
      });
      const { exitCode, stderr } = await k8s('--matrix-file', 'matrix.yaml');
      expect(exitCode, stderr).toBe(0);
    });
    afterAll(() => model.close());

    it.each(names)('runs the agent %s, with no Go binary', async (name) => {
      expect(await row(folder(name))).toMatchObject({ agentID: name, iteration: 1, result: 'success' });
    });

    it('puts the skill in the prompt and audits the CLI', async () => {
      expect(await read(`${folder('generic')}/prompt.txt`)).toContain('<skill name="debug">\nPeek first.');
      const call = { name: 'peek', argv: ['inspect', 'a pod'], exitCode: 0 };
      expect(JSON.parse(await read(`${folder('generic')}/cli-audit.jsonl`))).toMatchObject(call);
      expect((await row(folder('generic'))).cliResults).toMatchObject([
        { called: true, matched: true, calls: [call] },
      ]);
    });

    it('sends each token, and stores none', async () => {
      const bearers = Object.fromEntries(
        model.requests.map(({ body, headers }) => [body.model, headers.authorization]),
      );
      expect(bearers).toEqual({
        m: `Bearer ${literalKey}`,
        'hermes-agent': `Bearer ${literalKey}`,
        'openclaw/mine': 'Bearer made-up-token-of-the-user',
      });
      const found = await execa('grep', ['-rl', 'made-up-', '.retrial', 'matrix-out'], {
        cwd: p.dir,
        reject: false,
      });
      expect(found.stdout).toBe('');
    });
  });

  describe('as a suite', () => {
    it('gives the loop a sandbox that reaches the cluster and the CLIs, and nothing else of the user', async () => {
      const nap = `600.${process.pid}`;
      const command = `sleep ${nap} & kubectl create configmap boxed; peek now; cat $KUBECONFIG; ls ${p.dir}; echo "[$USERS_OWN]"`;
      const model = await scriptedModel(({ body }) =>
        body.messages.length > 2 ? { text: 'Done' } : { toolCalls: [{ name: 'shell', input: { command } }] },
      );
      await p.write({
        ...task('boxed', {
          // What the agent left running has ended by then.
          verifier: `kubectl get configmap boxed && ! grep -qsa '^sleep.${nap}' /proc/[0-9]*/cmdline`,
          clis: [{ name: 'peek', path: 'peek' }],
          cliExpect: [{ name: 'peek', required: true }],
        }),
        ...task('stranded', { verifier: 'kubectl run a --image a; false' }),
        'tasks/boxed/peek': bash('kubectl get namespace default'),
        'suite.yaml': {
          cases: ['./tasks/boxed', './tasks/stranded'],
          concurrency: 1,
          cluster: { provider: 'kubeconfig', kubeconfig: cluster.kubeconfig },
          models: { main: model.spec() },
          variants: [{ id: 'loop', model: 'main' }],
        },
      });
      await p.cli('run', 'suite.yaml', '--id', 'suite').finally(model.close);
      expect(await p.rows('suite')).toMatchObject([
        { case: 'boxed', outcome: 'pass' },
        {
          case: 'stranded',
          outcome: 'error',
          reason: expect.stringContaining('the pod default/a could not start'),
        },
      ]);
      const { output } = (await p.trace('suite', 'boxed')).find(({ type }) => type === 'tool_result');
      expect(output).toMatch(/default +Active[\s\S]*No such file[\s\S]*\[\]/);
      expect(output).not.toContain('token');
    });
  });
});
