import '../../kinds/index.js';

export type { SuiteSource } from '../../adapters/suite-files/load-suite.js';
export type { CampaignStatus } from '../../domain/campaigns/status.js';
export type { Env } from '../../domain/env.js';
export type { Explanation } from '../../domain/explain/explanation.js';
export type { ExplainForecast } from '../../domain/explain/forecast.js';
export type { Steering } from '../../domain/orchestration/contract.js';
export { ConflictError, InputError, NotFoundError, type Problem } from '../../domain/problems.js';
export type { GatedComparison } from '../../domain/report/gate.js';
export type { Report } from '../../domain/report/report.js';
export type { Forecast } from '../../domain/runs/forecast.js';
export type { GraderInput, GraderOutput } from '../../domain/runs/grader-messages.js';
export type { AttemptResult, Outcome } from '../../domain/runs/result.js';
export type { RunStatus } from '../../domain/runs/status.js';
export type { CaseCheck, Validation } from '../../domain/runs/validation.js';
export type { Excerpt } from '../../domain/search/excerpt.js';
export type { IndexSummary } from '../../domain/search/manifest.js';
export type { SuiteInput } from '../../domain/suite/suite.js';
export type { TraceEvent } from '../../domain/trace/events.js';
export { k8sAnalyze } from '../../kinds/ops/commands/analyze.js';
export { importK8sResults } from '../../kinds/ops/commands/import-results.js';
export { renderK8sResults } from '../../kinds/ops/commands/render-results.js';
export { type K8sRunOptions, k8sRun } from '../../kinds/ops/commands/run.js';
export { k8sSweep } from '../../kinds/ops/commands/sweep.js';
export { type GitImport, type ImportGitOptions, importGit } from '../../kinds/patch/commands/import-git.js';
export {
  type GitHubImport,
  type ImportGitHubOptions,
  importGitHub,
} from '../../kinds/patch/commands/import-github.js';
export { type Mined, type MineOptions, mine } from '../../kinds/triage/commands/mine.js';
export { renderComparison, renderExplanation, renderReport } from '../render/index.js';
export { attemptDetail } from './attempt.js';
export {
  type CampaignOptions,
  deleteCampaign,
  listCampaigns,
  pauseCampaign,
  resumeCampaign,
  showCampaign,
  triggerCampaign,
} from './campaigns.js';
export { cancel } from './cancel.js';
export { type CompareOptions, compare } from './compare.js';
export { type CreateCampaignOptions, createCampaign } from './create-campaign.js';
export { type DemoOptions, type DemoReport, demo } from './demo.js';
export { type Check, type DoctorOptions, doctor } from './doctor.js';
export { estimate } from './estimate.js';
export { type ExplainOptions, estimateExplanation, explain } from './explain.js';
export { type ExportOptions, exportRun } from './export.js';
export { failures } from './failures.js';
export type { Progress } from './follow.js';
export { type ForkOptions, fork } from './fork.js';
export { listIndexes, type PruneIndexesOptions, pruneIndexes } from './indexes.js';
export { type InitOptions, init } from './init.js';
export { type LabelOptions, label } from './label.js';
export { list } from './list.js';
export { type PruneOptions, prune } from './prune.js';
export { type RegradeOptions, regrade } from './regrade.js';
export { report } from './report.js';
export { type ReportPageOptions, reportPage } from './report-page.js';
export { type RerunOptions, rerun } from './rerun.js';
export { type ResumeOptions, resubmit, resume } from './resume.js';
export { type RunOptions, run, submit } from './run.js';
export { type CodeIndex, type IndexOptions, index } from './search.js';
export { status } from './status.js';
export { steer } from './steer.js';
export { type Trace, type TraceOptions, trace } from './trace.js';
export { type ValidateOptions, validate } from './validate.js';
export { type WorkOptions, work } from './work.js';
