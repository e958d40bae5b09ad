import type { Effort } from '../../activities/index/indexing.js';
import { paragraph, table } from '../../domain/report/layout/table.js';
import { formatNumber, oneLine, plural } from '../../domain/report/text.js';
import type { IndexSummary } from '../../domain/search/manifest.js';
import { terminalText } from './terminal.js';

const short = (snapshot: string): string => snapshot.slice(0, 12);

export function indexText(
  summary: IndexSummary,
  { parsedFiles, embeddedTexts, embeddingTokens }: Effort,
): string {
  const { snapshot, files, chunks, embeddedChunks, model, skipped } = summary;
  const skips = Object.entries(skipped).map(([reason, count]) => `${formatNumber(count)} ${reason}`);
  const billed = embeddingTokens ? `, for ${plural(embeddingTokens, 'token')}` : '';
  const lines = [
    `Indexed ${short(snapshot)}: ${plural(files, 'file')} in ${plural(chunks, 'chunk')} (${plural(parsedFiles, 'file')} new)`,
    model &&
      `Embedded with ${oneLine(model)}: ${plural(embeddedChunks, 'chunk')} (${formatNumber(embeddedTexts)} new${billed})`,
    skips.length > 0 && `Skipped: ${skips.join(', ')}`,
  ];
  return lines.filter(Boolean).join('\n');
}

export function indexListText(summaries: IndexSummary[]): string {
  if (summaries.length === 0) return terminalText(paragraph('There are no indexes.'));
  return terminalText(
    table(summaries, [
      { title: 'Commit', words: true, cell: ({ snapshot }) => short(snapshot) },
      { title: 'Embeddings', words: true, cell: ({ model }) => model ?? 'none' },
      { title: 'Files', cell: ({ files }) => formatNumber(files) },
      { title: 'Chunks', cell: ({ chunks }) => formatNumber(chunks) },
      { title: 'Last used (UTC)', words: true, cell: ({ usedAt }) => usedAt.slice(0, 16).replace('T', ' ') },
    ]),
  );
}
