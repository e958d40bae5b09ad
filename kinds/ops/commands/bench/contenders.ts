import { groupBy } from '../../../../domain/report/group.js';
import type { ResultRow } from './row.js';

/** The rows of each configuration, named as its model is unless several used that model. */
export function byContender(rows: ResultRow[], { ignoreShim = false } = {}): Map<string, ResultRow[]> {
  const traits = [
    ({ agentID }: ResultRow) => agentID ?? 'kubectl-ai',
    ({ llmConfig }: ResultRow) => llmConfig.provider,
    ({ llmConfig }: ResultRow) =>
      llmConfig.enableToolUseShim && !ignoreShim ? 'shim_enabled' : 'shim_disabled',
    ({ llmConfig }: ResultRow) => (llmConfig.mcpClient ? 'mcp' : 'no mcp'),
    // A matrix may give one model twice, with other variables.
    ({ llmConfig }: ResultRow) => (llmConfig.id.startsWith('shim_') ? '' : llmConfig.id),
  ];
  const groups = [...groupBy(rows, ({ llmConfig }) => llmConfig.model)].flatMap(([model, ofModel]) => {
    const telling = traits.filter((trait) => new Set(ofModel.map(trait)).size > 1);
    const nameOf = (row: ResultRow): string => {
      const words = telling.map((trait) => trait(row)).filter(Boolean);
      return words.length > 0 ? `${model} (${words.join(', ')})` : model;
    };
    return [...groupBy(ofModel, nameOf)];
  });
  return new Map(groups);
}
