import type { z } from 'zod';
import { isMapping } from '../../../../domain/suite/field-path.js';
import { multiSweRow } from './multi-swe-bench.js';
import type { Row } from './row.js';
import { sweBenchRow } from './swe-bench.js';
import { liveRow } from './swe-bench-live.js';
import { proRow } from './swe-bench-pro.js';
import { smithRow } from './swe-smith.js';

/** Tells a row's dataset from its columns. Undefined for a case in Retrial's own format. */
export function datasetOf(columns: Record<string, unknown>): z.ZodType<Row> | undefined {
  const has = (...names: string[]) => names.some((name) => (columns[name] ?? null) !== null);
  if (has('org') && has('fix_patch', 'resolved_issues')) return multiSweRow;
  if (!['instance_id', 'problem_statement', 'base_commit'].some((name) => name in columns)) return undefined;
  const isSmith = [columns.repo, columns.image_name].some((name) =>
    /(?:^|\/)swesmith[./]/.test(String(name)),
  );
  if (isSmith || (has('image_name') && !has('base_commit', 'test_patch'))) return smithRow;
  if (has('dockerhub_tag', 'before_repo_set_cmd', 'selected_test_files_to_run')) return proRow;
  if (has('fail_to_pass') && has('requirements', 'interface')) return proRow;
  if (typeof columns.difficulty !== 'string' && (has('test_cmds') || isMapping(columns.difficulty)))
    return liveRow;
  return sweBenchRow;
}
