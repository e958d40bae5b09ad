/** Answers as GitHub's REST and GraphQL references say, from a real git repository. */
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';

export interface Pull {
  body: string | null;
  /** The branch that holds the change. */
  head: string;
  labels?: string[];
  linkedByHand?: number[];
}

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  body: unknown;
}

export interface Hosted {
  folder: string;
  pulls: Record<number, Pull>;
  issues: Record<number, { title: string; body: string | null }>;
}

export interface GitHubServer {
  url: string;
  requests: IncomingMessage[];
  /** Given to the next requests, in turn, in place of their answers. */
  interruptions: Reply[];
  close(): void;
}

const notFound: Reply = { status: 404, body: { message: 'Not Found', status: '404' } };
const tooLarge: Reply = {
  status: 406,
  body: {
    message: 'Sorry, the diff exceeded the maximum number of files (300).',
    errors: [{ resource: 'PullRequest', field: 'diff', code: 'too_large' }],
  },
};
const statuses: Record<string, string> = { A: 'added', D: 'removed', M: 'modified', R: 'renamed' };

/** Serves one repository, acme/shop, under any name. Its pull requests target main. */
export async function gitHubServer({ folder, pulls, issues }: Hosted): Promise<GitHubServer> {
  const bytes = (...args: string[]) => execFileSync('git', args, { cwd: folder, maxBuffer: 2 ** 26 });
  const git = (...args: string[]) =>
    bytes(...args)
      .toString()
      .trimEnd();

  function filesOf({ head }: Pull) {
    const sections = git('diff', `main...${head}`).split(/\n(?=diff --git )/);
    const rows = git('-c', 'core.quotePath=false', 'diff', '--name-status', `main...${head}`).split('\n');
    return rows.map((row, at) => {
      const [letter = '', ...names] = row.split('\t');
      const patch = /^@@ .*/ms.exec(sections[at] ?? '')?.[0];
      const changes = patch?.match(/^[+-]/gm)?.length ?? 0;
      const previous_filename = names.length > 1 ? names[0] : undefined;
      const status = statuses[letter.charAt(0)];
      return {
        filename: names.at(-1),
        previous_filename,
        status,
        changes,
        patch: changes > 3000 ? undefined : patch,
      };
    });
  }

  function pullReply(pull: Pull, accept: string): Reply {
    const files = filesOf(pull);
    if (accept.includes('diff'))
      return files.length > 300 ? tooLarge : { body: bytes('diff', `main...${pull.head}`) };
    const body = {
      title: 'THE PULL REQUEST SAYS HOW',
      body: pull.body,
      labels: (pull.labels ?? []).map((name) => ({ name })),
      base: {
        sha: git('rev-parse', 'main'),
        repo: { full_name: 'acme/shop', clone_url: 'https://github.com/acme/shop.git' },
      },
      head: { sha: git('rev-parse', pull.head) },
      changed_files: files.length,
      additions: files.reduce((sum, { changes }) => sum + changes, 0),
      deletions: 0,
    };
    return { body };
  }

  function pageOf(items: unknown[], url: URL): Reply {
    const size = Math.min(100, Number(url.searchParams.get('per_page') ?? 30));
    const page = Number(url.searchParams.get('page') ?? 1);
    url.searchParams.set('page', String(page + 1));
    const headers = page * size < items.length ? { link: `<${url}>; rel="next"` } : undefined;
    return { headers, body: items.slice((page - 1) * size, page * size) };
  }

  async function graphReply(request: IncomingMessage): Promise<Reply> {
    if (!request.headers.authorization) return { status: 401, body: { message: 'Requires authentication' } };
    const { variables } = JSON.parse(await text(request));
    const repository = { name: 'shop', owner: { login: 'acme' } };
    const nodes = (pulls[variables.number]?.linkedByHand ?? []).map((number) => ({ number, repository }));
    return { body: { data: { repository: { pullRequest: { closingIssuesReferences: { nodes } } } } } };
  }

  async function answer(request: IncomingMessage): Promise<Reply> {
    const url = new URL(request.url ?? '', `http://${request.headers.host}`);
    if (url.pathname === '/graphql') return graphReply(request);
    const [, resource, name = ''] =
      /^\/repos\/[^/]+\/[^/]+\/(\w+)\/(.+)$/.exec(decodeURIComponent(url.pathname)) ?? [];
    const number = Number.parseInt(name, 10);
    const pull = pulls[number];
    if (resource === 'pulls' && pull) {
      return name.endsWith('/files')
        ? pageOf(filesOf(pull), url)
        : pullReply(pull, request.headers.accept ?? '');
    }
    if (resource === 'issues' && pull)
      return { body: { title: 'A pull request', body: pull.body, pull_request: {} } };
    if (resource === 'issues' && issues[number]) return { body: issues[number] };
    if (resource === 'compare')
      return { body: { merge_base_commit: { sha: git('merge-base', ...name.split('...')) } } };
    return resource === 'contents'
      ? { body: bytes('show', `${url.searchParams.get('ref')}:${name}`) }
      : notFound;
  }

  const requests: IncomingMessage[] = [];
  const interruptions: Reply[] = [];
  const server = createServer(async (request, response) => {
    requests.push(request);
    const { status = 200, headers, body } = interruptions.shift() ?? (await answer(request));
    const type = Buffer.isBuffer(body) ? request.headers.accept : 'application/json';
    response.writeHead(status, { 'content-type': `${type}; charset=utf-8`, ...headers });
    response.end(Buffer.isBuffer(body) ? body : JSON.stringify(body));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, requests, interruptions, close: () => void server.close() };
}
