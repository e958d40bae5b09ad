import type { ReactNode } from 'react';
import { Message } from '../parts/message.js';
import { visible } from '../parts/text.js';
import { keepToken, Refusal } from './source.js';

export function Trouble({ error }: { error: Error }): ReactNode {
  if (!(error instanceof Refusal)) {
    return (
      <Message title="The server cannot be reached">
        <p>
          Check that <code>retrial serve</code> is still running. This page keeps trying, and will come back
          by itself.
        </p>
      </Message>
    );
  }
  if (error.status === 401) return <TokenForm reason={error.message} />;
  return (
    <Message title={error.status === 404 ? 'Not found' : 'That cannot be shown'}>
      <p>{visible(error.message)}</p>
    </Message>
  );
}

function TokenForm({ reason }: { reason: string }): ReactNode {
  const signIn = (form: FormData) => {
    keepToken(String(form.get('token')));
    location.reload();
  };
  return (
    <Message title="This server needs a token">
      <p>{reason}</p>
      <form action={signIn} className="row">
        <input type="password" name="token" aria-label="Token" placeholder="Token" required />
        <button type="submit" className="primary">
          Sign in
        </button>
      </form>
    </Message>
  );
}
