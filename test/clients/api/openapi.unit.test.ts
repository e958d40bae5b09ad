import { expect, it } from 'vitest';
import { createApi } from '../../../clients/api/api.js';

const api = createApi({ services: {}, auth: {} });
const { info: _, paths, components, ...head } = await (await api.request('/openapi.json')).json();

it('describes the API as it did. After a change that is meant, update the snapshot with vitest -u', async () => {
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods).map(([method, operation]) => [`${method.toUpperCase()} ${path}`, operation]),
  );
  const lines = [['head', head], ...operations, ...Object.entries(components.schemas)].flatMap(
    ([name, entry]) => [
      name,
      ...Object.entries({ ...entry, properties: undefined, ...entry.properties }).flatMap(([key, value]) =>
        value ? `  ${key}: ${JSON.stringify(value)}` : [],
      ),
    ],
  );
  await expect(`${lines.join('\n')}\n`).toMatchFileSnapshot('openapi.snap');
});

it('describes every route, and defines every schema that it refers to', () => {
  const described = Object.entries(paths).flatMap(([path, methods]) =>
    Object.keys(methods).map((method) => `${method.toUpperCase()} ${path.replace(/\{(\w+)\}/g, ':$1')}`),
  );
  const served = api.routes
    .filter(({ method, path }) => method !== 'ALL' && path !== '/openapi.json')
    .map(({ method, path }) => `${method} /api/v1${path}`);
  expect(new Set(described)).toEqual(new Set(served));
  const named = [...JSON.stringify([paths, components]).matchAll(/#\/components\/schemas\/(\w+)/g)].map(
    ([, name]) => name,
  );
  expect(new Set(named)).toEqual(new Set(Object.keys(components.schemas)));
});
