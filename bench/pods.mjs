// node bench/pods.mjs [ATTEMPTS] [CONCURRENCY]
// The same run twice: in bubblewrap, and in pods on a local cluster with its worker killed once.
import { createRequire } from 'node:module';
import { isDeepStrictEqual } from 'node:util';
import { createServer } from 'vite';

const [attempts = 40, concurrency = 4] = process.argv.slice(2).map(Number);
/** Vite would run a CommonJS file as an ES module. */
function load(file) {
  if (!file.endsWith('.cjs')) return undefined;
  const [names, path] = [Object.keys(createRequire(file)(file)), JSON.stringify(file)];
  return `import { createRequire } from 'node:module'; export const { ${names} } = createRequire(${path})(${path});`;
}

const loader = await createServer({
  plugins: [{ name: 'commonjs', load }],
  optimizeDeps: { noDiscovery: true },
  configFile: false,
  server: { middlewareMode: true, ws: false, watch: null },
});
await loader.ssrLoadModule('./test/support/register-kinds.ts');
const { podCluster } = await loader.ssrLoadModule('./test/adapters/sandbox/pod-cluster.ts');
const { localAndInPods } = await loader.ssrLoadModule('./test/adapters/sandbox/pods-run.ts');

const cluster = await podCluster();
const { local, pods, ...found } = await localAndInPods(cluster, attempts / 2, concurrency).finally(() =>
  cluster.close(),
);
await loader.close();

const count = (outcome) => Object.values(pods).filter((result) => result.startsWith(outcome)).length;
const differing = Object.keys(local)
  .filter((id) => local[id] !== pods[id])
  .map((id) => [id, local[id], pods[id]]);
console.log({ attempts, passed: count('pass'), failed: count('fail'), differing, ...found });
process.exitCode = isDeepStrictEqual(local, pods) && count('pass') + count('fail') === attempts ? 0 : 1;
