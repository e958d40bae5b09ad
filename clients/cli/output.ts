import { jsonText } from '../render/json.js';

/** Results go to stdout. */
export function print(text: string): void {
  process.stdout.write(text === '' || text.endsWith('\n') ? text : `${text}\n`);
}

export function printJson(value: unknown): void {
  print(jsonText(value, 2));
}

/** Progress and advice go to stderr. */
export function say(text: string): void {
  process.stderr.write(`${text}\n`);
}
