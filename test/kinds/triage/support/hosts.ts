/** Local stand-ins for GitHub, GitLab and Loki, with the paging and errors that their documentation describes. */
import { once } from 'node:events';
import { createServer } from 'node:http';

export const token = 'made-up-host-token';

/** Ticket n was filed on the nth day of 2025, and has 130 comments, one an hour. */
const day = (n, hour = 0) => new Date(Date.UTC(2025, 0, n, hour)).toISOString();
const tickets = Array.from({ length: 150 }, (_, at) => ({
  n: at + 1,
  title: `Stuck order ${at + 1}`,
  created_at: day(at + 1),
  closed_at: day(at + 3),
}));
const commentsOn = (n) =>
  Array.from({ length: 130 }, (_, at) => ({ body: `note ${at}`, created_at: day(n, at) }));
const files = { main: { 'src/a b.js': 'const fee = 10;\n' }, v1: { 'src/a b.js': 'const fee = 11;\n' } };
const matching = (words, before) =>
  tickets.filter(
    ({ title, created_at }) =>
      words.every((word) => title.toLowerCase().includes(word)) &&
      !(Date.parse(created_at) > Date.parse(before)),
  );

/** Both hosts cap a page at 100, and link to the next. */
function paged(url, items, usual, wrap = (page) => page) {
  const size = Math.min(Number(url.searchParams.get('per_page') ?? usual), 100);
  const page = Number(url.searchParams.get('page') ?? 1);
  const link = (to, rel) =>
    `<${url.origin}${url.pathname}?${new URLSearchParams({ ...Object.fromEntries(url.searchParams), page: to })}>; rel="${rel}"`;
  const links = [link(1, 'first'), ...(page * size < items.length ? [link(page + 1, 'next')] : [])];
  return { headers: { link: links.join(', ') }, body: wrap(items.slice((page - 1) * size, page * size)) };
}

export function github(url, { accept }) {
  const q = url.searchParams.get('q') ?? '';
  const words = [...q.matchAll(/"([^"]*)"/g)].map(([, word]) => word.toLowerCase());
  const qualifiers = q.replace(/"[^"]*"/g, '');
  const found = (items) =>
    paged(url, items, 30, (page) => ({ total_count: items.length, incomplete_results: false, items: page }));
  const ticket = ({ n, ...rest }) => ({ number: n, body: null, ...rest });
  if (words.join(' ').length > 256 || (q && qualifiers.match(/repo:\S+/g).join() !== 'repo:acme/shop')) {
    return { status: 422, body: { message: 'Validation Failed' } };
  }
  if (url.pathname === '/search/issues')
    return found(matching(words, /created:<=(\S+)/.exec(q)?.[1]).map(ticket));
  if (url.pathname === '/search/code') {
    const matches = (fragment) => (accept.includes('text-match') ? { text_matches: [{ fragment }] } : {});
    return found(Object.entries(files.main).map(([path, text]) => ({ path, ...matches(text) })));
  }
  const [, rest] = /^\/repos\/acme\/shop(.*)$/.exec(url.pathname) ?? [];
  if (rest === '/issues' || rest === '/contents/') return { body: {} };
  const [, n, comments] = /^\/issues\/(\d+)(\/comments)?$/.exec(rest) ?? [];
  if (comments)
    return paged(
      url,
      commentsOn(Number(n)).map((each) => ({ ...each, user: null })),
      30,
    );
  if (tickets[n - 1]) return { body: ticket(tickets[n - 1]) };
  const text =
    files[url.searchParams.get('ref') ?? 'main'][decodeURIComponent(rest?.replace('/contents/', ''))];
  return text && { body: accept.includes('raw') ? text : { content: btoa(text) } };
}

export function gitlab(url) {
  const [, rest] = /^\/api\/v4\/projects\/acme%2Fshop(.*)$/.exec(url.pathname) ?? [];
  const query = Object.fromEntries(url.searchParams);
  const ticket = ({ n, ...others }) => ({ id: 9000 + n, iid: n, description: null, ...others });
  const tree = files[query.ref] ?? files.main;
  if (rest === '/issues')
    return paged(
      url,
      matching((query.search ?? '').toLowerCase().split(' '), query.created_before).map(ticket),
      20,
    );
  if (rest === '/search' && query.scope === 'blobs')
    return paged(
      url,
      // Basic search looks for the whole query as one phrase.
      Object.entries(tree)
        .filter(([, data]) => data.includes(query.search))
        .map(([path, data]) => ({ path, data, startline: 1 })),
      20,
    );
  if (rest?.startsWith('/repository/commits/')) return { body: {} };
  const [, n, notes] = /^\/issues\/(\d+)(\/notes)?$/.exec(rest) ?? [];
  if (notes) {
    const all = [
      ...commentsOn(Number(n)),
      { body: 'changed the milestone', created_at: day(1), system: true },
    ];
    const signed = all.map((each) => ({ system: false, author: { username: 'dev' }, ...each }));
    return paged(url, query.sort === 'asc' ? signed : signed.reverse(), 20);
  }
  if (tickets[n - 1]) return { body: ticket(tickets[n - 1]) };
  const text = tree[decodeURIComponent(/^\/repository\/files\/([^/]+)\/raw$/.exec(rest)?.[1])];
  return text && { body: text };
}

/** A line a minute from midnight on 4 March 2025, in two streams. */
const entries = Array.from({ length: 10 }, (_, at) => [
  `${Date.UTC(2025, 2, 4, 0, at)}000000`,
  `ERROR order=7 "a.b" n=${at}`,
]);

export function loki(url, headers) {
  if (url.pathname !== '/loki/api/v1/query_range') return undefined;
  if (!headers['x-scope-orgid']) return { status: 401, body: 'no org id' };
  const { query, start, end, limit } = Object.fromEntries(url.searchParams);
  const [, filters] = /^\{app="shop"\}((?: \|~ "(?:[^"\\]|\\.)*")*)$/.exec(query) ?? [];
  if (filters === undefined) return { status: 400, body: 'parse error at line 1, col 1: syntax error' };
  if (limit > 100) return { status: 400, body: 'max entries limit per query exceeded' };
  const patterns = (filters.match(/"(?:[^"\\]|\\.)*"/g) ?? []).map(
    (text) => new RegExp(JSON.parse(text).replace('(?i)', ''), 'i'),
  );
  const newest = entries
    .filter(
      ([at, line]) =>
        BigInt(at) >= BigInt(start) && BigInt(at) < BigInt(end) && patterns.every((each) => each.test(line)),
    )
    .reverse()
    .slice(0, Number(limit));
  const result = [0, 1].map((pod) => ({
    stream: { pod: `p${pod}` },
    values: newest.filter((_, at) => at % 2 === pod),
  }));
  return { body: { status: 'success', data: { resultType: 'streams', result } } };
}

/** Replies pushed on `setbacks` are given first. A null one is never answered. */
export async function startHost(routes) {
  const setbacks = [];
  const methods = new Set();
  const server = createServer((request, response) => {
    methods.add(request.method);
    const url = new URL(request.url, `http://${request.headers.host}`);
    const isKnown = request.headers.authorization === `Bearer ${token}`;
    const usual = () =>
      isKnown ? routes(url, request.headers) : { status: 401, body: { message: 'Bad credentials' } };
    const reply = setbacks.length > 0 ? setbacks.shift() : usual();
    if (reply === null) return;
    const { status = 200, headers, body = '' } = reply ?? { status: 404, body: { message: 'Not Found' } };
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    setbacks,
    methods,
    close: () => server.close().closeAllConnections(),
  };
}
