/** What the reference changes, of what the base already has. */
export interface Targets {
  paths: string[];
  symbols: string[];
}

const modifiers = String.raw`(?:(?:export|default|pub(?:\(\w+\))?|public|abstract|final|async|static) )*`;
const keyword = String.raw`(?:func(?: \([^)]*\))?|def|fn|function|class|type|struct|interface|enum|trait)`;
const declarations = [
  new RegExp(
    String.raw`^\s*${modifiers}${keyword} (\w+)(?: ?[(:{<[]| (?:struct|interface|extends|implements)\b)`,
  ),
  /^[A-Za-z_][^(=]*?[ *&:](\w+)\(/,
];

function declaredIn(line: string): string | undefined {
  return declarations.map((pattern) => pattern.exec(line.slice(0, 300))?.[1]).find(Boolean);
}

/**
 * What holds a diff's changes to some files: a rough outline, for when the base is not at hand. A hunk's
 * heading is the last definition before the hunk, which may end, or give way to another, before the change.
 */
export function symbolsInHunks(diff: string, paths: readonly string[]): string[] {
  const sections = diff.replaceAll('\r\n', '\n').split(/^(?=--- .*\n\+\+\+ )/m);
  return sections.flatMap((section) => {
    const [header = '', , ...lines] = section.split('\n');
    if (!paths.includes(header.replace(/^--- [^/]*\/|\t.*/g, ''))) return [];
    let holder: string | undefined;
    return lines.flatMap((line) => {
      const heading = /^@@ [^@]+@@ ?(.*)/.exec(line)?.[1];
      const [sign, code] = [line[0], line.slice(1)];
      const declared = declaredIn(heading ?? code);
      if (heading !== undefined || declared) holder = sign === '+' ? undefined : declared;
      const changed = (sign === '+' || sign === '-') && code.trim() !== '' ? holder : undefined;
      if (code.startsWith('}')) holder = undefined;
      return changed ?? [];
    });
  });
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
