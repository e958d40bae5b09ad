// What the SWE-bench benchmarks share: their arguments, and a suite that replays three published systems.
import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';

export const systems = ['aider', 'moatless-2024-06', 'moatless-2024-11'];

export const commonOptions = {
  /** A folder with lite.jsonl, resolved.json and predictions/SYSTEM.jsonl. */
  data: { type: 'string' },
  /** Clones of sympy/sympy and django/django. */
  sympy: { type: 'string' },
  django: { type: 'string' },
};

export const readLines = (file) => readFileSync(file, 'utf8').trim().split('\n').map(JSON.parse);

/** Whether the official evaluation resolved a system's patch. */
export function officialResults(data) {
  const resolved = JSON.parse(readFileSync(join(data, 'resolved.json'), 'utf8'));
  return (system, instance) => resolved[system].includes(instance);
}

export const predictionsOf = (data, system) => resolve(data, 'predictions', `${system}.jsonl`);
