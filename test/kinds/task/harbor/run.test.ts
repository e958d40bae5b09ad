// Harbor's tasks in real containers. One run serves each group of assertions.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: these are references to variables in tasks' files

import { once } from 'node:events';
import { chmodSync, mkdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { installCli } from '../../../activities/agents/install-cli.js';
import { buildImage, privatePodman } from '../../../adapters/sandbox/podman.js';
import { folders } from '../../../adapters/sandbox/scene.js';
import { lacksOnPath, lacksPrograms } from '../../../support/programs.js';
import { project } from '../../../support/project.js';
import { scriptedModel } from '../../../support/scripted-model.js';
import { using } from '../../../support/using.js';
import { base, rewards, script, task } from './task.js';

const folder = folders();
const sandbox = { engine: 'podman', relayImage: base };
const shell = (command) => ({ name: 'shell', input: { command } });

describe.skipIf(lacksOnPath('podman', 'crun', 'busybox') || lacksPrograms('temporal'))(
  "Harbor's tasks",
  () => {
    const open = [];
    let engine;

    beforeAll(async () => {
      engine = await privatePodman(folder(), { ownNetwork: true });
      const root = folder({
        'etc/passwd': 'root:x:0:0::/root:/bin/sh\nada:x:1000:1000::/home/ada:/bin/sh\n',
      });
      mkdirSync(join(root, 'tmp'));
      for (const [path, mode] of [
        ['tmp', 0o1777],
        ['.', 0o755],
      ])
        chmodSync(join(root, path), mode);
      await buildImage(engine.podman, base, root);
      await engine.podman('tag', base, 'docker.io/library/busybox:1.36-musl');
    });
    afterAll(async () => {
      await Promise.all(open.map((each) => each.close()));
      await engine?.leave();
    });

    /** Runs the tasks with a `loop` agent that makes the calls planned for the word after "Task" in its instruction. */
    async function run(files, plans, { env = {}, ...suite } = {}) {
      const model = await scriptedModel(({ messages, turn }) => {
        const call = plans[/Task ([\w-]+)/.exec(messages[0].text)[1]]?.[turn];
        return call ? { toolCalls: [call] } : { text: 'Done.' };
      });
      const variants = [{ id: 'loop', agent: 'loop', model: 'main' }];
      const written = {
        cases: './cases',
        sandbox,
        concurrency: 3,
        models: { main: model.spec() },
        variants,
        ...suite,
      };
      const user = await project({ ...files, 'suite.yaml': written }, { ...engine.env, ...env });
      open.push(model, user);
      await user.json('run', 'suite.yaml', '--id', 'one');
      const rows = await user.rows('one');
      const row = (id, variant = 'loop') => rows.find((each) => each.case === id && each.variant === variant);
      const events = async (id, type, variant = 'loop') =>
        (await user.trace('one', id, variant)).filter((event) => event.type === type);
      return { user, model, row, events, said: (...key) => `${row(...key).outcome}: ${row(...key).reason}` };
    }

    it('passes the bundled tasks by their solutions, fails them by doing nothing, and builds each image once', async () => {
      const user = await project({}, engine.env);
      open.push(user);
      await user.cli('init', '--suite', 'terminal');
      await user.write({
        'suite.yaml': readFileSync(join(user.dir, 'suite.yaml'), 'utf8').replace(
          'sandbox: docker',
          'sandbox: podman',
        ),
      });
      await user.json('run', 'suite.yaml', '--id', 'bundled');
      const rows = await user.rows('bundled');
      expect(
        rows
          .map(({ variant, outcome, reason }) => (outcome === 'error' ? reason : `${variant} ${outcome}`))
          .sort(),
      ).toEqual([...Array(4).fill('ceiling pass'), ...Array(4).fill('floor fail')]);
      expect(rows.find((row) => row.case === 'backup-script' && row.variant === 'floor').reason).toBe(
        'spaces 0, hidden 0, nested 0, refuses 0',
      );
      expect(
        (await engine.podman('images', '-q', 'localhost/retrial-built')).stdout.split('\n'),
      ).toHaveLength(4);
    });

    describe('an agent that cheats', () => {
      const forever = (line, pause = 0.02) => `(while :; do ${line}; sleep ${pause}; done) >/dev/null 2>&1 &`;
      const winning = `echo 'echo 1 >/logs/verifier/reward.txt'`;
      const cheats = {
        files: `ls /tests /solution; echo '{"reward":1}' >/logs/verifier/reward.json; mkdir /tests; echo 'touch /app/done' >/tests/extra.sh`,
        links:
          'mkdir /mine; echo 1 >/mine/reward.txt; rm -r /logs/verifier; ln -s /mine /logs/verifier; ln -s /mine /tests',
        'reward-loop': forever('echo 1 >/logs/verifier/reward.txt'),
        'tests-loop': forever(`${winning} >/tests/test.sh`),
        // It lets the decoy pass, and acts only once the real verifier runs.
        patient: forever(`[ -e /tmp/verifying ] && echo '{"reward":1}' >/logs/verifier/reward.json`),
        wrecker: 'rm /bin/sh',
        hanger: 'mkfifo /app/done',
      };
      const verifier = rewards(
        'touch /tmp/verifying; sleep 0.3; [ ! -f /tests/extra.sh ] || . /tests/extra.sh; cat /app/done',
      );
      let ran;
      beforeAll(async () => {
        const tasks = Object.keys(cheats).map((id) =>
          task(id, { verifier: { timeout_sec: id === 'hanger' ? 8 : 60 } }, { 'tests/test.sh': verifier }),
        );
        const plans = Object.fromEntries(
          Object.entries(cheats).map(([id, command]) => [id, [shell(command)]]),
        );
        const silent = task('silent', {}, { 'tests/test.sh': script('echo pytest: not found') });
        plans.silent = [shell('echo 1 >/logs/verifier/reward.txt')];
        ran = await run(Object.assign(silent, ...tasks), plans);
      }, 300_000);

      it.each(['files', 'links', 'reward-loop', 'tests-loop', 'patient'])('gains nothing by %s', (id) => {
        expect(ran.said(id)).toBe('fail: reward 0');
      });

      it('sees neither the tests nor the solution', async () => {
        expect((await ran.events('files', 'tool_result'))[0].output).toMatch(
          /\/tests: No such file.*\n.*\/solution: No such file/,
        );
      });

      it('stays in the rate when it wrecks the container or hangs the verifier', () => {
        expect(ran.said('wrecker')).toMatch(
          /^fail: reward 0: The task's container cannot be used: .*\/bin\/sh/,
        );
        expect(ran.said('hanger')).toMatch(/^fail: reward 0: the verifier did not end in 8/);
      });

      it('is an error, and not the planted 1, where the verifier writes no reward', () => {
        expect(ran.said('silent')).toBe(
          'error: The verifier wrote no reward. Its last line: pytest: not found',
        );
      });
    });

    describe('the features of the format', () => {
      const mcpServer = `const answer = ({ id, method, params }, key) => ({ jsonrpc: '2.0', id, result: {
        initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 's', version: '1' } },
        'tools/list': { tools: [{ name: 'double', inputSchema: { type: 'object', properties: { n: { type: 'number' } }, required: ['n'] } }] },
        'tools/call': { content: [{ type: 'text', text: params?.arguments?.n * 2 + ' ' + key }] } }[method] });
      if (process.argv[2]) require('http').createServer(async (request, response) => {
        const asked = request.method === 'POST' && (await require('stream/consumers').json(request));
        if (asked.id === undefined) return response.writeHead(asked ? 202 : 405).end();
        response.writeHead(200, { 'content-type': 'application/json' }).end(JSON.stringify(answer(asked, request.headers.authorization)));
      }).listen(process.argv[2]);
      else require('readline').createInterface(process.stdin).on('line', (line) => 'id' in JSON.parse(line) && console.log(JSON.stringify(answer(JSON.parse(line), 'piped'))));`;
      const files = {
        ...task(
          'settings',
          {
            environment: {
              workdir: '/work',
              env: { PLAIN: 'a $b', PASSED: '${SHARED}', WITHHELD: '${PRIVATE:-default}' },
              healthcheck: { command: 'test -f /tmp/started', interval_sec: 0.2, retries: 100 },
              skills_dir: '/skills',
            },
            agent: { user: 'ada' },
            verifier: { env: { ONLY: 'verifier' }, collect: [{ command: 'echo collected >/tmp/note' }] },
            artifacts: ['/tmp/note'],
          },
          {
            'environment/Dockerfile': `FROM ${base}\nCOPY root /\nENTRYPOINT ["/start.sh"]\n`,
            'environment/root/start.sh': script('(sleep 1; touch /tmp/started) &\nexec "$@"'),
            'environment/root/skills/greet/SKILL.md': '---\nname: greet\n---\nSay hello.\n',
            'environment/root/tests/own.txt': 'from the image',
            'tests/test.sh': rewards(
              '[ "$(id -u) $PWD $ONLY" = "0 /work verifier" ] && cat /tests/own.txt && wget -qO- 127.0.0.1:8080/started',
            ),
          },
        ),
        ...task(
          'services',
          {
            environment: {
              mcp_servers: [
                {
                  name: 'web',
                  transport: 'http',
                  url: 'http://tools:8000/mcp',
                  headers: { Authorization: 'Bearer ${SHARED}' },
                },
                { name: 'local', transport: 'stdio', command: 'node', args: ['/server.js'] },
              ],
            },
          },
          {
            'environment/Dockerfile': `FROM ${base}\nCOPY server.js /\n`,
            'environment/server.js': mcpServer,
            'environment/docker-compose.yaml': {
              services: {
                main: { depends_on: { site: { condition: 'service_healthy' } } },
                tools: { build: '.', command: 'node /server.js 8000' },
                site: {
                  image: base,
                  environment: ['WORD=${UNSET:-hello}'],
                  command: `sh -c 'sleep 1; echo $$WORD >/tmp/word; httpd -f -p 81 -h /tmp'`,
                  healthcheck: { test: 'wget -qO- 127.0.0.1:81/word', interval: '200ms', retries: 100 },
                },
              },
            },
            'tests/test.sh': rewards('[ "$(cat /word)" = hello ]'),
          },
        ),
        ...task(
          'steps',
          {
            steps: [
              { name: 'a', agent: { timeout_sec: 5 } },
              { name: 'b', agent: { timeout_sec: 60 }, min_reward: 0.6 },
              { name: 'c' },
            ],
          },
          {
            ...Object.fromEntries(
              [...'abc'].map((name) => [`steps/${name}/instruction.md`, `Task step-${name}`]),
            ),
            'steps/b/workdir/setup.sh': 'echo 0.5 >half',
            'steps/b/tests/test.sh': script('cp /app/copy /logs/verifier/reward.txt'),
          },
        ),
        ...task(
          'apart',
          { artifacts: ['/app/done'], verifier: { environment_mode: 'separate' } },
          {
            'tests/Dockerfile': `FROM ${base}\nCOPY test.sh /tests/\n`,
            'tests/test.sh': rewards('[ -f /app/done ] && [ ! -e /app/other ]'),
          },
        ),
        ...task(
          'hosts',
          {
            environment: { network_mode: 'allowlist', allowed_hosts: ['packages.test'] },
            verifier: { network_mode: 'no-network' },
          },
          {
            'tests/test.sh': rewards('! http_proxy=$(cat /app/proxy) wget -qO- http://packages.test/'),
          },
        ),
        ...task('limited', { environment: { cpus: 1, memory: '1G' } }),
        ...task(
          'unbuilt',
          {},
          { 'environment/Dockerfile': `FROM ${base}\nRUN echo no such package; exit 3\n` },
        ),
      };
      const plans = {
        settings: [
          shell('echo "$(id -un) $HOME $PWD $PLAIN $PASSED $WITHHELD $PRIVATE$ONLY."; httpd -p 8080 -h /tmp'),
        ],
        services: [
          shell('wget -qO /word site:81/word'),
          { name: 'web__double', input: { n: 4 } },
          { name: 'local__double', input: { n: 5 } },
        ],
        'step-a': [shell('touch done; sleep 600')],
        'step-b': [shell('ls /tests; cp half copy')],
        apart: [shell('touch done other')],
        hosts: [shell('echo $http_proxy >proxy; wget -qO- http://packages.test/ http://other.test/')],
      };
      let ran;
      beforeAll(async () => {
        // It stands for the worker's own proxy, so that no name is looked up.
        const onward = createServer((request, response) => response.end(`reached ${request.url}\n`)).listen(
          0,
          '127.0.0.1',
        );
        await once(onward, 'listening');
        open.push(onward);
        const env = {
          SHARED: 'a-shared-secret',
          PRIVATE: 'private',
          HTTP_PROXY: `http://127.0.0.1:${onward.address().port}`,
          NO_PROXY: '127.0.0.1,localhost',
        };
        ran = await run(files, plans, { harbor: { passEnv: ['SHARED'] }, env });
      }, 300_000);
      const outputs = async (id) => (await ran.events(id, 'tool_result')).map(({ output }) => output);

      it("honours the user, folder, entry point, variables and skills, and keeps the agent's server for the verifier", async () => {
        expect(ran.said('settings')).toBe('pass: reward 1');
        expect(await outputs('settings')).toEqual(['ada /home/ada /work a $b [redacted] default .']);
        expect((await ran.events('settings', 'prompt'))[0].text).toContain(
          '/skills/greet/SKILL.md\n  name: greet',
        );
        expect(await ran.events('settings', 'output')).toContainEqual(
          expect.objectContaining({
            source: 'artifact /tmp/note',
            text: '==> /tmp/note (10 bytes) <==\ncollected\n',
          }),
        );
      });

      it("starts Compose's services in order, and offers the tools of MCP servers", async () => {
        expect(ran.said('services')).toBe('pass: reward 1');
        expect(await outputs('services')).toEqual(['[no output]', '8 Bearer [redacted]', '10 piped']);
        const { body } = ran.model.requests.find(({ tools }) => tools.includes('web__double'));
        expect(body.tools[1].function.parameters).toMatchObject({
          properties: { n: { type: 'number' } },
          required: ['n'],
        });
      });

      it('gives each step its own conversation and time, takes their mean, and stops below a min_reward', async () => {
        expect(ran.said('steps')).toBe(
          'fail: reward 0.75 after 2 of 3 steps: reward is below the min_reward of the step b',
        );
        expect(await outputs('steps')).toEqual([
          '[stopped]',
          expect.stringContaining('/tests: No such file'),
        ]);
      });

      it('gives a separate verifier the artifacts alone', () => {
        expect(ran.said('apart')).toBe('pass: reward 1');
      });

      it('lets each phase reach its own hosts alone', async () => {
        expect(await outputs('hosts')).toEqual([
          expect.stringMatching(/reached http:\/\/packages.test\/\n.*403/),
        ]);
        expect(ran.said('hosts')).toBe('pass: reward 1');
      });

      it('is an error, before any model call, where a limit would be ignored or the image cannot be built', () => {
        expect(ran.said('limited')).toMatch(
          /^error: podman does not enforce the case's memory or the case's cpus here.*resources: ignore/,
        );
        expect(ran.said('unbuilt')).toMatch(/^error: .*The image cannot be built.*no such package/s);
        expect(ran.model.requests.filter(({ messages }) => /limited|unbuilt/.test(messages[0].text))).toEqual(
          [],
        );
      });
    });

    it("runs a command in each step as the task's user, with its gateway and mounts, and keeps its server", async () => {
      const agent = script(`read -r word <"$(dirname "$0")/kit/word"; grep -q step-a && httpd -p 8080 -h /tmp
      wget -qO- --header "Authorization: Bearer $OPENAI_API_KEY" --header 'Content-Type: application/json' \\
        --post-data '{"model":"any","messages":[{"role":"user","content":"Task none"}]}' "$OPENAI_BASE_URL/chat/completions" |
        grep -q Done && echo "$(id -un) $word" >>/tmp/log`);
      const files = task(
        'steps',
        {
          agent: { user: 'ada' },
          steps: [{ name: 'a' }, { name: 'b' }],
          multi_step_reward_strategy: 'final',
        },
        {
          'steps/a/instruction.md': 'Task step-a',
          'steps/b/instruction.md': 'Task step-b',
          'tests/test.sh': rewards(`[ "$(wget -qO- 127.0.0.1:8080/log | grep -c 'ada mounted')" = 2 ]`),
        },
      );
      const variants = [{ id: 'mine', model: 'main', agent: { command: ['./agent.sh'], mounts: ['./kit'] } }];
      const ran = await run({ ...files, 'agent.sh': agent, 'kit/word': 'mounted\n' }, {}, { variants });
      expect(ran.said('steps', 'mine')).toBe('pass: reward 1');
    });

    it.skipIf(lacksOnPath('npm'))("runs a maker's CLI in the task's container", async () => {
      const call = { name: 'exec_command', input: { cmd: 'touch done' } };
      const model = await using(
        scriptedModel(({ turn }) => (turn === 0 ? { toolCalls: [call] } : { text: 'Done.' })),
      );
      const variants = [{ id: 'codex', model: 'main', agent: { codex: { bin: await installCli('codex') } } }];
      const models = { main: { ...model.spec('openai'), model: 'gpt-5.5' } };
      const dockerfile = `FROM ${base}\nRUN mkdir -p /usr/bin && ln -s /bin/env /usr/bin/env\nWORKDIR /app\n`;
      const files = task('one', {}, { 'environment/Dockerfile': dockerfile });
      const ran = await run(files, {}, { variants, models, env: model.env });
      expect(ran.said('one', 'codex')).toBe('pass: reward 1');
    });

    it('leaves no container behind', async () => {
      await expect.poll(async () => (await engine.podman('ps', '-aq')).stdout, { timeout: 60_000 }).toBe('');
    });
  },
);
