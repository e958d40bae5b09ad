// JSON Schemas for editors, from the zod schemas that check suites and cases.
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { emit, isStale, sourcesIn } from '../files.mjs';

if (isStale('dist/schemas/suite.json', sourcesIn(['domain', 'adapters/suite-files', 'kinds']))) {
  await import(pathToFileURL(resolve('dist/kinds/index.js')));
  const { jsonSchemas } = await import(pathToFileURL(resolve('dist/adapters/suite-files/json-schemas.js')));
  for (const [name, schema] of Object.entries(await jsonSchemas())) {
    emit(`dist/schemas/${name}.json`, `${JSON.stringify(schema, null, 2)}\n`);
  }
}
