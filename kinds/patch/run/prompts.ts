import { readFile } from 'node:fs/promises';
import type { Variant } from '../../../domain/suite/variant.js';

export function readPrompt(name: string): Promise<string> {
  return readFile(new URL(`prompts/${name}.txt`, import.meta.url), 'utf8');
}

/** The access modes' prompts differ in one paragraph, which says what the tools will enforce. */
export async function systemPrompt({ access = 'local', searchFirst }: Variant): Promise<string> {
  const mode = access === 'hybrid' && searchFirst === false ? 'hybrid-free' : access;
  const [system, paragraph] = await Promise.all([readPrompt('system'), readPrompt(`access-${mode}`)]);
  return system.replace('{{access}}', paragraph.trim());
}
