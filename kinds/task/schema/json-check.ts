import { Ajv, type ValidateFunction } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import formats from 'ajv-formats';
import { LRUCache } from 'lru-cache';
import { RE2JS } from 're2js';

/** Patterns meet an agent's text, so they are matched by RE2, which takes linear time. */
function regExp(pattern: string): { test(text: string): boolean; toString(): string } {
  const compiled = RE2JS.compile(RE2JS.translateRegExp(pattern));
  // Ajv tells one pattern from another by `toString`.
  return { test: (text) => compiled.matcher(text).find(), toString: () => pattern };
}

const options = {
  code: { regExp: Object.assign(regExp, { code: 'regExp' }) },
  strictTypes: false,
  strictTuples: false,
  validateSchema: true,
  addUsedSchema: false,
} as const;

const compiled = new LRUCache<string, ValidateFunction>({
  max: 100,
  memoMethod(text) {
    const schema = JSON.parse(text);
    const ajv = /draft-07/.test(schema.$schema) ? new Ajv(options) : new Ajv2020(options);
    return formats.default(ajv).compile(schema);
  },
});

/** Throws for a schema that is not valid, or has a keyword that would be ignored. */
export function compileSchema(schema: object): ValidateFunction {
  return compiled.memo(JSON.stringify(schema));
}
