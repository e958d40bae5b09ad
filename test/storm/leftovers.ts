/** Finds what is left behind once the work is done. Each finding is one line. */
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const orNothing = (read) => {
  try {
    return read();
  } catch {
    return [];
  }
};

/** A try that was given up for dead may still be clearing up when its run ends, so this waits for a while. */
export async function leftovers(scene, patienceMs = 60_000): Promise<string[]> {
  const deadline = Date.now() + patienceMs;
  for (;;) {
    const found = [
      ...scene.workers.flatMap(filesLeft),
      ...processesLeft(scene),
      ...(await openWorkflows(scene)),
    ];
    if (found.length === 0 || Date.now() > deadline) return found;
    await sleep(500);
  }
}

/** Workspaces and sandboxes' folders are in `scratch`. All else in a cache is named by its hash once it is whole. */
function filesLeft(worker): string[] {
  const list = (folder) =>
    orNothing(() => readdirSync(join(worker.home(), folder))).map((name) => join(folder, name));
  const cached = list('cache').flatMap(list);
  return [...list('tmp'), ...cached.filter((path) => !/\/[0-9a-f]{40,64}$/.test(path))].map(
    (path) => `The file ${path} is left`,
  );
}

/** Any process but a worker that has one's folder in its command, variables or mounts. A mount ends with its last process. */
export function processesLeft({ workers, marker }): string[] {
  const signs = [marker, ...workers.map(({ dir }) => dir)];
  const read = (pid, file) => String(orNothing(() => readFileSync(`/proc/${pid}/${file}`, 'utf8')));
  return readdirSync('/proc')
    .filter((pid) => /^\d+$/.test(pid) && !workers.some((worker) => worker.pid() === pid))
    .filter((pid) =>
      ['cmdline', 'environ', 'mountinfo']
        .map((file) => read(pid, file))
        .some((text) => signs.some((sign) => text.includes(sign))),
    )
    .map((pid) => `A process is left: ${read(pid, 'cmdline').replaceAll('\0', ' ').slice(0, 200)}`);
}

async function openWorkflows({ cluster: { client } }): Promise<string[]> {
  const open = [];
  // The list lags behind the workflows themselves.
  for await (const { workflowId, runId } of client.workflow.list({ query: "ExecutionStatus = 'Running'" })) {
    const { status } = await client.workflow.getHandle(workflowId, runId).describe();
    if (status.name === 'RUNNING') open.push(`The workflow ${workflowId} is open`);
  }
  return open;
}

/** The sorts of object in a store: its keys, less their numbers and hashes, and less the records of late calls. */
export async function sortsOfObject(store): Promise<string[]> {
  const folders = await store.folders('');
  const keys = (await Promise.all(folders.map((folder) => store.list(`${folder}/`)))).flat();
  const sortOf = (key) => key.replace(/\b[0-9a-f]{2}\/[0-9a-f]{64}|[0-9a-f]{40,64}|\d+/g, 'N');
  return [...new Set(keys.filter((key) => !/\/late[/-]/.test(key)).map(sortOf))];
}
