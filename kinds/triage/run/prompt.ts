import { readFileSync } from 'node:fs';
import Mustache from 'mustache';

/** Fills one of the templates in prompts/. The values go in as they are. */
export function prompt(name: string, values: object = {}): string {
  const template = readFileSync(new URL(`prompts/${name}.txt`, import.meta.url), 'utf8');
  return Mustache.render(template, values, {}, { escape: String }).trim();
}
