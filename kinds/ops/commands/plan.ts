/** From k8s-ai-bench's flags and matrix file to the suites that say the same. */
import { findBin } from '../../../adapters/cluster/find-bin.js';
import type { Entry } from '../../../adapters/suite-files/case-reader.js';
import { ProblemList } from '../../../adapters/suite-files/problem-list.js';
import type { Env } from '../../../domain/env.js';
import { InputError } from '../../../domain/problems.js';
import type { FieldPath } from '../../../domain/suite/field-path.js';
import { keyVariableOf } from '../../../domain/suite/model.js';
import { didYouMean } from '../../../domain/suite/suggest.js';
import type { SuiteInput } from '../../../domain/suite/suite.js';
import { binAgentOf } from '../schema/bin-agent.js';
import { expand, expandAll, unsetIn } from '../schema/variables.js';
import { matrixOfFlags, type RunFlags } from './bench/flags.js';
import type { Matrix, MatrixAgent } from './bench/matrix.js';
import { translate } from './bench/translate.js';
import { autoConcurrency, chooseCluster } from './choose-cluster.js';
import { readMatrix } from './matrix-file.js';
import { pathOf } from './paths.js';

export interface Setting {
  cwd: string;
  env: Env;
  warn(text: string): void;
}

export interface Bench {
  matrix: Matrix;
  /** The matrix file, where there is one. */
  entry?: Entry;
  problems: ProblemList;
  outputDir: string;
  select?: string;
  /** All of a suite but its variants and models. */
  base: Omit<SuiteInput, 'variants'> & { cases: string; attempts: number };
}

export async function benchOf(flags: RunFlags, setting: Setting): Promise<Bench> {
  const problems = new ProblemList();
  const { matrix, entry } = flags.matrixFile
    ? await readMatrix(pathOf(flags.matrixFile, setting), problems, setting.warn)
    : { matrix: flagMatrix(flags, setting), entry: undefined };
  for (const model of matrix.models) model.quiet ??= flags.quiet;
  const { runs, agents } = matrix;
  const ids = agents.map(({ id }) => id);
  if (runs.agent && !ids.includes(runs.agent)) {
    entry?.problem(['runs', 'agent'], `no agent has the id "${runs.agent}"`, didYouMean(runs.agent, ids));
  }
  const paths = {
    tasksDir: flags.tasksDir,
    outputDir: flags.outputDir,
    skillsDir: undefined,
    clisDir: undefined,
  };
  const dir = (key: keyof typeof paths): string | undefined => {
    const written = matrix[key] ?? paths[key];
    for (const name of unsetIn(matrix[key] ?? '', setting.env))
      entry?.problem([key], `the variable ${name} is not set`);
    return written && pathOf(written, setting);
  };
  const [cases = '', outputDir, skillsDir, clisDir] = [
    dir('tasksDir'),
    dir('outputDir'),
    dir('skillsDir'),
    dir('clisDir'),
  ];
  if (!outputDir) problems.add({ field: '--output-dir', message: 'is required' });
  if (!outputDir || !problems.empty) throw problems.toError();
  const cluster = await chooseCluster(
    flags,
    matrix.clusterCreationPolicy ?? flags.clusterCreationPolicy,
    setting,
  );
  const base = {
    ...{ name: 'k8s', cases, skillsDir, clisDir, cluster },
    verifierDir: '.',
    hiddenDirs: [outputDir],
    attempts: flags.iterations ?? (runs.iterations || 1),
    concurrency: runs.concurrency || flags.concurrency || autoConcurrency(cluster),
  };
  return { matrix, entry, problems, outputDir, base, select: runs.taskPattern ?? flags.taskPattern };
}

function flagMatrix(flags: RunFlags, { warn }: Setting): Matrix {
  if (!flags.agentBin) throw new InputError('--agent-bin or --matrix-file is required');
  if (!flags.models && flags.llmProvider !== 'gemini') warn('With no --models, --llm-provider is ignored.');
  const matrix = matrixOfFlags(flags, flags.agentBin);
  if (matrix.models.length === 0) throw new InputError('--models names no model');
  return matrix;
}

/** The suite in which one agent meets every model, and the secrets that it names. Problems go to the bench's list. */
export async function suiteFor(
  agent: MatrixAgent,
  { matrix, entry, problems, base }: Bench,
  { env, cwd }: Setting,
): Promise<{ suite: SuiteInput; secrets: Record<string, string> }> {
  const agentAt = matrix.agents.indexOf(agent);
  const problem = (field: FieldPath, message: string, fix?: string): void =>
    entry ? entry.problem(field, message, fix) : problems.add({ field: '--agent-bin', message, fix });
  const checkVariables = (variables: Record<string, string>, field: FieldPath): void => {
    for (const [key, text] of Object.entries(variables)) {
      for (const name of unsetIn(text, env))
        problem([...field, 'env', key], `the variable ${name} is not set`, `Export ${name}`);
    }
  };
  checkVariables(agent.env, ['agents', agentAt]);
  for (const [at, model] of matrix.models.entries()) checkVariables(model.env, ['models', at]);
  problems.throwIfAny();

  const suite = {
    ...base,
    variants: [] as SuiteInput['variants'],
    models: {} as NonNullable<SuiteInput['models']>,
  };
  const secrets: Record<string, string> = {};
  for (const [at, llm] of matrix.models.entries()) {
    try {
      const named = { ...agent, bin: expand(agent.bin, env) };
      const { variant, model, ...more } = translate(named, llm, env, `${agentAt}_${at}`);
      const own = { ...env, ...Object.assign(secrets, more.secrets) };
      const bin = binAgentOf({ agent: variant.agent ?? 'loop' })?.bin;
      const found = bin && (await findBin(bin, cwd, { ...own, ...expandAll(variant.variables ?? {}, own) }));
      if (typeof found === 'object') problem(['agents', agentAt, 'bin'], found.message, found.fix);
      const key = model && keyVariableOf(model);
      if (key && !own[key]) problem(['models', at], `the variable ${key} is not set`, `Export ${key}`);
      suite.variants.push(variant);
      if (model) suite.models[llm.id] = model;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      for (const { message } of error.problems) problem(['agents', agentAt], message);
    }
  }
  problems.throwIfAny();
  return { suite, secrets };
}
