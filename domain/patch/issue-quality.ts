/** What the reference changes, of what the base already has. */
export interface Targets {
  paths: string[];
  symbols: string[];
}

/** The functions that git names after each hunk's line numbers: a rough outline, for when the base is not at hand. */
export function symbolsInHeadings(diff: string): string[] {
  return [...diff.matchAll(/^@@ [^@\n]+@@ (?:func \([^)\n]*\))?[^(\n]*?(\w+) ?[(:{]/gm)].flatMap(
    (match) => match[1] ?? [],
  );
}

/** Labels for whether an issue points at a file, and at a function or type, that the reference changes. */
export function issueLabels(issue: string, { paths, symbols }: Targets): Record<string, string> {
  const text = issue.replaceAll('\\', '/');
  const mentions = (name: string) =>
    new RegExp(`(?<![\\w-])${name.replace(/[^\w]/g, '\\$&')}(?!\\w)`).test(text);
  const answer = (yes: boolean) => (yes ? 'yes' : 'no');
  return {
    namesFile: answer(paths.flatMap(namesOfFile).some(mentions)),
    namesFunction: answer(symbols.some((symbol) => namesSymbol(symbol, text, mentions))),
  };
}

/** Names that many files of a repository share, which say nothing without their folder. */
const commonFile =
  /^(?:__init__|index|main|mod|lib|base|utils?|types|models|views|forms|admin|settings|urls)\./;

function namesOfFile(path: string): string[] {
  const parts = path.split('/');
  const module =
    parts.length > 1 && path.endsWith('.py') ? [parts.join('.').replace(/(?:\.__init__)?\.py$/, '')] : [];
  return [parts.slice(commonFile.test(parts.at(-1) ?? '') ? -2 : -1).join('/'), ...module];
}

/** A name that is also a plain word, such as save, counts only where it is written as code. */
function namesSymbol(symbol: string, text: string, mentions: (name: string) => boolean): boolean {
  const [name = '', owner] = symbol.split('.').reverse();
  if (/^(?:__init__|__new__|constructor)$/.test(name) && owner) return mentions(name) && mentions(owner);
  if (!/^[A-Za-z][a-z]*$/.test(name)) return mentions(name);
  return new RegExp(`(?:[.\`]|, in |\\b(?:def|func|function|fn|class) )${name}\\b|\\b${name}\\(`).test(text);
}
