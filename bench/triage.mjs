// node bench/triage.mjs [CARDS] [ATTEMPTS]
// One `retrial run` of many cards against a real PostgreSQL and a scripted model, counting the server's connections.
import { loadavg } from 'node:os';
import { runnerImport } from 'vite';

const [cards = 300, attempts = 5] = process.argv.slice(2).map(Number);
const concurrency = 32;
const connections = 4;

const support = async (path) => (await runnerImport(`./test/${path}.ts`)).module;
const { project } = await support('support/project');
const { scriptedModel } = await support('support/scripted-model');
const { startPostgres } = await support('kinds/triage/support/postgres');
const { act, answer, card, cardIn, sql } = await support('kinds/triage/support/world');

const postgres = await startPostgres(
  `CREATE TABLE orders AS SELECT id, 'awaiting_approval' AS status FROM generate_series(1, ${cards}) AS id`,
);
// Every third card is misread, so that the rate shows that each attempt got its own row.
const model = await scriptedModel((request) => {
  const id = Number(cardIn(request));
  const verdict = id % 3 === 0 ? 'code_bug' : 'user_error';
  return act(
    request,
    [sql(`SELECT * FROM orders WHERE id = ${id}`)],
    answer(verdict, request.messages.at(-1).text),
  );
});
const evidenceOf = (id) => [{ text: 'its order is not approved', table: 'orders', matches: `^id=${id} ` }];
const files = {
  'cards.yaml': Array.from({ length: cards }, (_, at) =>
    card(at + 1, { expected_evidence: evidenceOf(at + 1) }),
  ),
  'suite.yaml': {
    cases: 'cards.yaml',
    attempts,
    concurrency,
    sources: { database: { type: 'postgres', urlEnv: 'REPLICA', connections } },
    models: { main: model.spec() },
    variants: [{ id: 'agent', model: 'main' }],
  },
};
const p = await project(files, { REPLICA: postgres.url });

let peakConnections = 0;
const sampler = setInterval(async () => {
  const open = await postgres.rows("SELECT pid FROM pg_stat_activity WHERE application_name = 'retrial'");
  peakConnections = Math.max(peakConnections, open.length);
}, 200);
const started = performance.now();
try {
  const { variants, analyses } = await p.json('run', 'suite.yaml');
  const [{ scored, errors, passRate }] = variants;
  const { failures } = analyses.triage.variants[0];
  const seconds = Math.round((performance.now() - started) / 1000);
  const outcome = { scored, errors, passRate: passRate.value, failures };
  console.log({ cards, attempts, concurrency, ...outcome, peakConnections, seconds, load: loadavg()[0] });
  process.exitCode = scored === cards * attempts && peakConnections <= connections ? 0 : 1;
} finally {
  clearInterval(sampler);
  await Promise.all([p.close(), model.close(), postgres.close()]);
}
