import { notFound, RequestError } from '#common/errors.js';

/** Turns routes such as `GET /jobs/:id` into a function from a request to its status and body. */
export function createRouter(routes) {
  const table = Object.entries(routes).map(([route, handler]) => ({
    pattern: new RegExp(`^${route.replace(/:(\w+)/g, '(?<$1>[^/]+)')}$`),
    handler,
  }));
  return (method, path, body = {}) => {
    try {
      for (const { pattern, handler } of table) {
        const match = pattern.exec(`${method} ${path}`);
        if (match) return { status: 200, body: handler(match.groups, body) };
      }
      throw notFound(path);
    } catch (error) {
      if (!(error instanceof RequestError)) throw error;
      return { status: error.status, body: { error: error.message } };
    }
  };
}
