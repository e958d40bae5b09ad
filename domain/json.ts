/** Undefined for text that is not JSON. */
export function jsonOf(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Only so many objects are tried, since each may be scanned to the end of the text. */
const mostTried = 500;

/** The last JSON object with one of these keys in a model's reply, whose prose may hold braces of its own. */
export function embeddedJson(text: string, ...keys: string[]): unknown {
  for (const { index } of [...text.matchAll(/\{\s*"/g)].slice(-mostTried).reverse()) {
    const found = jsonOf(balanced(text.slice(index)));
    if (found && keys.some((key) => Object.hasOwn(found, key))) return found;
  }
  return undefined;
}

function balanced(text: string): string {
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(/"(?:[^"\\]|\\.)*"|[{}]/g)) {
    if (token === '{') depth += 1;
    if (token === '}' && --depth === 0) return text.slice(0, index + 1);
  }
  return '';
}
