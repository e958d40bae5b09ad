/** Where answers come from: the server, or the snapshot inside an exported page. */
import type { ApiProblem } from '../../api/schemas.js';
import type { Snapshot } from '../../render/dashboard/questions.js';

export const snapshot: Snapshot | null = JSON.parse(
  document.getElementById('snapshot')?.textContent ?? 'null',
);

const tokenKey = 'retrial-token';

/** The server answered, and said no. Any other failure means that it could not be reached. */
export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export function canAnswer(question: string): boolean {
  return !snapshot || question in snapshot.answers || question in snapshot.files;
}

export async function ask(question: string): Promise<unknown> {
  if (!snapshot) return (await request(question)).json();
  if (question in snapshot.answers) return snapshot.answers[question];
  const file = snapshot.files[question];
  if (!file)
    throw new Refusal(404, 'This export does not include it. The full dashboard does: retrial serve');
  if (location.protocol === 'file:')
    throw new Refusal(404, 'This site needs a web server for all but its first page.');
  return (await accepted(await fetch(file))).json();
}

export async function send<Answer>(path: string, body: object = {}, init: RequestInit = {}): Promise<Answer> {
  const headers = { 'content-type': 'application/json', ...init.headers };
  return (await request(path, { method: 'POST', ...init, headers, body: JSON.stringify(body) })).json();
}

/** The URL is relative, so the app works under a proxy's path too. */
export async function request(path: string, init: RequestInit = {}): Promise<Response> {
  const headers = new Headers(init.headers);
  const token = localStorage.getItem(tokenKey);
  if (token) headers.set('authorization', `Bearer ${token}`);
  return accepted(await fetch(`api/v1${path}`, { ...init, headers }));
}

async function accepted(response: Response): Promise<Response> {
  if (response.ok) return response;
  const isProblem = response.headers.get('content-type')?.includes('problem+json');
  const problem: ApiProblem | undefined = isProblem ? await response.json() : undefined;
  if (!problem && response.status >= 500) throw new Error(`A proxy answered ${response.status}`);
  throw new Refusal(response.status, problem?.detail ?? `The server answered ${response.status}.`);
}

/**
 * A token with characters that a header cannot carry is dropped. If kept, it would fail every request before the
 * page could ask for a new one.
 */
export function keepToken(token: string): void {
  localStorage.setItem(tokenKey, token.trim().replace(/[^ -~]/g, ''));
}

export function hasToken(): boolean {
  return !snapshot && Boolean(localStorage.getItem(tokenKey));
}

export function signOut(): void {
  localStorage.removeItem(tokenKey);
  location.reload();
}

/**
 * A link may carry the token after its `#`, which is never sent to a server. It is not left in the history. A page
 * whose token changes is loaded again, so that it shows nothing that it fetched with the old one.
 */
export function watchToken(): void {
  const take = (): boolean => {
    const token = new URLSearchParams(location.hash.slice(1).replaceAll('+', '%2B')).get('token');
    if (!token) return false;
    keepToken(token);
    history.replaceState(null, '', '#/');
    return true;
  };
  take();
  addEventListener('hashchange', () => take() && location.reload());
  addEventListener('storage', ({ key }) => key === tokenKey && location.reload());
}
