/** A task's workspace: how it starts, and how what the agent left is stored for graders and brought back. */
import { z } from 'zod';
import type { AttemptContext } from '../../../activities/context.js';
import { openSandboxProvider } from '../../../adapters/sandbox/open-sandbox.js';
import type { Change, Sandbox } from '../../../adapters/sandbox/sandbox.js';
import { agentOf } from '../../../domain/agents/agents.js';
import type { TaskCase, TaskEvidence } from '../schema/case.js';

const mostBytes = 64 * 2 ** 20;
const mostFiles = 20_000;

const leftBehind = z.object({
  format: z.literal(1),
  removed: z.array(z.string()),
  files: z.array(
    z.object({ path: z.string(), type: z.enum(['file', 'executable', 'link']), base64: z.string() }),
  ),
  /** Lines of `listModes`. */
  modes: z.string(),
});

/** A sandbox lists only files and links, with their run bits. This adds empty folders and other permissions. */
const listModes =
  'find . -mindepth 1 \\( -type d \\( -empty -o ! -perm 755 \\) -o -type f ! -perm 644 ! -perm 755 \\) ' +
  "-exec stat -c '%A %a %n' {} + | head -n 20000";

const restoreModes = `find . -mindepth 1 -type d -empty -delete
while IFS= read -r line; do
  path=\${line#* * } mode=\${line#* }
  case $line in d*) mkdir -p "$path";; esac
  chmod "\${mode%% *}" "$path"
done`;

export async function startWorkspace(
  task: TaskCase,
  context: AttemptContext,
  forAgent = true,
): Promise<Sandbox> {
  const { suite, services, variant, signal, progress } = context;
  const agent = agentOf(variant);
  const provider = await openSandboxProvider(suite.sandbox, services, { trusted: Boolean(agent.modelFree) });
  const base = task.files && (await services.blobs.folder(task.files));
  const forwards = forAgent && agent.runs === 'sandbox';
  // A copy, since an overlay cannot rename a folder of its base, and a task may ask for just that.
  return provider.start({
    base,
    copy: true,
    image: task.image,
    hide: [suite.folder],
    forwards,
    signal,
    progress,
  });
}

/** Returns its blob. Past the limits the largest files are left out, so that an answer is not lost to a log beside it. */
export async function storeWorkspace(
  sandbox: Sandbox,
  { services, journal, signal }: AttemptContext,
): Promise<string> {
  await sandbox.endProcesses();
  // Before the files are read, which makes them readable.
  const { stdout: modes } = await sandbox.exec({
    argv: ['sh', '-c', listModes],
    signal,
    maxOutputBytes: 2 ** 22,
  });
  const changes = await sandbox.listChanges();
  const written = changes.filter(({ deleted }) => !deleted).sort((a, b) => a.bytes - b.bytes);
  let room = mostBytes;
  const fits = ({ bytes }: Change, at: number): boolean => {
    room -= bytes;
    return room >= 0 && at < mostFiles;
  };
  const kept = written.filter(fits);
  if (kept.length < written.length) {
    const text = `Graders saw only the smallest ${mostFiles} files that the agent wrote, up to ${mostBytes / 2 ** 20} MiB.`;
    await journal.append({ type: 'note', text, caveat: true });
  }
  const files = await sandbox.getFiles(kept.map(({ path }) => path));
  return services.blobs.putJson({
    format: 1,
    // A file that is left out goes too, or a grader would take it for unchanged.
    removed: [...changes.filter(({ deleted }) => deleted), ...written.slice(kept.length)].map(
      ({ path }) => path,
    ),
    files: files.map(({ content, ...file }) => ({ ...file, base64: content.toString('base64') })),
    modes,
  } satisfies z.infer<typeof leftBehind>);
}

export async function restoreWorkspace(
  task: TaskCase,
  { workspace }: TaskEvidence,
  context: AttemptContext,
): Promise<Sandbox> {
  const { services, signal } = context;
  const left = workspace && (await services.blobs.json(workspace, leftBehind));
  const sandbox = await startWorkspace(task, context, false);
  if (!left) return sandbox;
  try {
    const files = left.files.map(({ base64, ...file }) => ({
      ...file,
      content: Buffer.from(base64, 'base64'),
    }));
    await sandbox.putFiles(files, { remove: left.removed, signal });
    await sandbox.exec({ argv: ['sh', '-c', restoreModes], stdin: left.modes, signal });
    return sandbox;
  } catch (error) {
    await sandbox.stop();
    throw error;
  }
}
