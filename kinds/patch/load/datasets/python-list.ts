const escapes: Record<string, string> = { n: '\n', r: '\r', t: '\t', '\\': '\\', "'": "'", '"': '"' };

/** A list of strings as Python prints it, such as `['a', "it's"]`. Undefined for any other text. */
export function pythonList(text: string): string[] | undefined {
  const inside = /^\[(.*)\]$/s.exec(text.trim())?.[1]?.trim();
  if (inside === undefined) return undefined;
  const item = /(?:'([^'\\]*(?:\\.[^'\\]*)*)'|"([^"\\]*(?:\\.[^"\\]*)*)")\s*(?:,\s*|$)/gsy;
  const items = [...inside.matchAll(item)];
  if (items.reduce((length, [whole]) => length + whole.length, 0) < inside.length) return undefined;
  return items.map(([, single, double]) => unescaped(single ?? double ?? ''));
}

function unescaped(literal: string): string {
  return literal.replace(
    /\\(?:(x[\da-fA-F]{2}|u[\da-fA-F]{4}|U00(?:0[\da-fA-F]|10)[\da-fA-F]{4})|(.))/gs,
    (whole, code: string | undefined, letter: string) =>
      code ? String.fromCodePoint(Number.parseInt(code.slice(1), 16)) : (escapes[letter] ?? whole),
  );
}
