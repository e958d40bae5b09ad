import { readFile } from 'node:fs/promises';
import { distFile } from '../../../adapters/programs/dist.js';
import type { Report } from '../../../domain/report/report.js';
import { renderReport } from '../index.js';
import { jsonText } from '../json.js';
import type { Snapshot } from './questions.js';

/** It can load nothing but the files beside it. */
const policy =
  "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data:; connect-src 'self'";

/** The dashboard's page with its code, its styles and its data inside. Where scripts are off, it shows the text report. */
export async function standalonePage(snapshot: Snapshot, report: Report): Promise<string> {
  const built = (name: string) => readFile(distFile(`web/${name}`), 'utf8');
  const text = await renderReport(report, 'terminal', { full: true });
  const parts: Record<string, string> = {
    link: `<meta http-equiv="Content-Security-Policy" content="${policy}"><style>${await built('app.css')}</style>`,
    noscript: `<noscript><pre>${text.replaceAll('&', '&amp;').replaceAll('<', '&lt;')}</pre></noscript>`,
    script: [
      `<script type="application/json" id="snapshot">${jsonText(snapshot).replaceAll('<', '\\u003c')}</script>`,
      `<script type="module">${await built('app.js')}</script>`,
    ].join('\n'),
  };
  const replaced = /<(link) rel="stylesheet".*>|<(noscript|script)\b.*>/g;
  return (await built('index.html')).replace(replaced, (_, link, other) => parts[link ?? other] ?? '');
}
