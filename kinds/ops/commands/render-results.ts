import { jsonLines, jsonText } from '../../../clients/render/json.js';
import { markdownText } from '../../../clients/render/markdown.js';
import { printable } from '../../../domain/report/text.js';
import { byContender } from './bench/contenders.js';
import type { ResultRow } from './bench/row.js';
import { details, overview } from './bench/summary.js';

export interface K8sResultsView {
  outputFormat?: 'markdown' | 'json' | 'jsonl';
  showFailures?: boolean;
  ignoreToolUseShim?: boolean;
}

/** What `k8s-ai-bench analyze` would print. */
export function renderK8sResults(rows: ResultRow[], view: K8sResultsView = {}): string {
  if (view.outputFormat === 'json') return `${jsonText(rows, 2)}\n`;
  if (view.outputFormat === 'jsonl') return jsonLines(rows);
  const sorted = rows.toSorted(
    (a, b) => a.llmConfig.model.localeCompare(b.llmConfig.model) || a.name.localeCompare(b.name),
  );
  const contenders = byContender(sorted, { ignoreShim: view.ignoreToolUseShim ?? true });
  const sections = [...contenders].flatMap(([name, own]) => [
    `#${markdownText(details(name, own))}`,
    ...(view.showFailures ? own.flatMap(failureText) : []),
  ]);
  return `${[markdownText(overview(contenders)), ...sections].join('\n\n')}\n`;
}

function failureText({ name, result, failures = [], error }: ResultRow): string[] {
  const messages = [...failures.map(({ message }) => message), error].filter(Boolean);
  if (messages.length === 0) return [];
  const title = markdownText([{ type: 'paragraph', text: `Task: ${name} (${result || 'harness error'})` }]);
  // Indented, so that nothing in an agent's output can end the block.
  const quoted = messages
    .flatMap((message) => message.trimEnd().split('\n'))
    .map((line) => `    ${printable(line)}`);
  return [`**${title}**`, quoted.join('\n')];
}
