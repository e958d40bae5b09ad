import type { Environment } from '../../../activities/attempt/environment.js';
import type { Tool } from '../../../activities/attempt/tool.js';
import type { AttemptContext } from '../../../activities/context.js';
import { applyPatch, checkPatch } from '../../../adapters/git/apply.js';
import { diffWorkspace } from '../../../adapters/git/diff.js';
import type { Fit } from '../../../adapters/git/fit-patch.js';
import { openSnapshot, type Snapshot } from '../../../adapters/git/snapshot.js';
import type { Command, Exit, RawPath, Sandbox } from '../../../adapters/sandbox/sandbox.js';
import { listOf, oneLine } from '../../../domain/report/text.js';
import type { PatchCase } from '../schema/case.js';
import type { PatchEvidence } from '../schema/evidence.js';
import { mustApply } from './must-apply.js';
import { systemPrompt } from './prompts.js';
import { startSandbox, startWithSetup } from './start-sandbox.js';
import { searchToolFor, type Toolbox, toolboxFor } from './tools/toolbox.js';

/** An overlay of the base commit, and the tools that the variant's access mode allows on it. */
export class PatchEnvironment implements Environment<PatchEvidence> {
  readonly task: string;
  readonly tools: readonly Tool[];
  readonly objection: Toolbox['objection'];
  /** Where a program runs in `rag` mode, which has no repository on its disk. */
  private emptySandbox?: Promise<Sandbox>;
  /** What a replayed patch wrote counts even where the project ignores it. */
  private written: string[] = [];
  private rejection?: PatchEvidence;

  private constructor(
    readonly system: string,
    toolbox: Toolbox,
    private readonly patchCase: PatchCase,
    private readonly snapshot: Snapshot,
    private readonly sandbox: Sandbox,
    private readonly installed: RawPath[],
    private readonly context: AttemptContext,
  ) {
    this.task = patchCase.issue;
    this.tools = toolbox.tools;
    this.objection = toolbox.objection;
  }

  static async open(testCase: PatchCase, context: AttemptContext): Promise<PatchEnvironment> {
    const { services, variant } = context;
    const snapshot = await openSnapshot(testCase.snapshot, services);
    // Found now, this costs no model call.
    const hidden = testCase.test?.patch && (await services.blobs.get(testCase.test.patch));
    if (hidden) mustApply("The hidden tests' patch", await checkPatch(snapshot, hidden));
    const [system, search] = await Promise.all([
      systemPrompt(variant),
      searchToolFor(testCase, snapshot, context),
    ]);
    const { sandbox, installed } = await startWithSetup(testCase, snapshot, context);
    const toolbox = toolboxFor(variant, sandbox, search, testCase.environment.env, installed);
    return new PatchEnvironment(system, toolbox, testCase, snapshot, sandbox, installed, context);
  }

  async exec(command: Command): Promise<Exit> {
    if (this.context.variant.access !== 'rag') {
      return this.sandbox.exec({ ...command, env: { ...this.patchCase.environment.env, ...command.env } });
    }
    this.emptySandbox ??= startSandbox(this.patchCase, undefined, this.context);
    return (await this.emptySandbox).exec(command);
  }

  async endProcesses(): Promise<void> {
    const empty = await this.emptySandbox?.catch(() => undefined);
    await Promise.all([this.sandbox.endProcesses(), empty?.endProcesses()]);
  }

  async applyReference(): Promise<string> {
    const { reference } = this.patchCase;
    const patch = reference === undefined ? undefined : await this.context.services.blobs.get(reference);
    mustApply('The reference', patch && (await this.replay(patch)));
    return 'Applied the reference.';
  }

  /** Makes a finished patch the agent's work. One that does not apply is kept as it is, and fails. */
  async replay(patch: Uint8Array): Promise<Fit> {
    const { journal, services } = this.context;
    const fit = await applyPatch(this.sandbox, this.snapshot, patch, { signal: this.context.signal });
    this.written = fit.files;
    if (fit.applied === 'fuzzy') {
      await journal.append({ type: 'note', text: `The patch applied only with fuzz:\n${fit.detail}` });
    } else if (!fit.applied) {
      await journal.append({ type: 'note', text: `The patch does not apply:\n${fit.detail}` });
      const rejected = `the patch does not apply: ${oneLine(fit.detail, 200)}`;
      this.rejection = { patch: await services.blobs.put(patch), rejected };
    }
    return fit;
  }

  async collect(): Promise<PatchEvidence> {
    if (this.rejection) return this.rejection;
    const { journal, services } = this.context;
    const { patch, omitted } = await diffWorkspace(this.sandbox, this.snapshot, {
      include: this.written,
      exclude: this.installed,
      signal: this.context.signal,
    });
    if (omitted.length > 0) {
      const paths = omitted.map(({ path }) => oneLine(path, 200));
      await journal.append({ type: 'note', text: `Too large for the patch: ${listOf(paths, 10)}` });
      await journal.append({
        type: 'note',
        text: 'Files too large for a patch were left out.',
        caveat: true,
      });
    }
    return { patch: await services.blobs.put(patch) };
  }

  async close(): Promise<void> {
    const empty = await this.emptySandbox?.catch(() => undefined);
    await Promise.all([this.sandbox.stop(), empty?.stop()]);
  }
}
