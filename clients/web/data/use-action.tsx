import { type ReactNode, useState } from 'react';
import { visible } from '../parts/text.js';
import { Refusal } from './source.js';

export interface Action {
  /** Does nothing while an earlier act is under way. */
  act(work: () => Promise<unknown>): Promise<void>;
  busy: boolean;
  /** Why the last act failed, ready to show. */
  failure: ReactNode;
}

export function useAction(): Action {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<unknown>();
  const act = async (work: () => Promise<unknown>) => {
    if (busy) return;
    setBusy(true);
    setError(undefined);
    await work().catch(setError);
    setBusy(false);
  };
  const failure = error !== undefined && (
    <p className="notice bad" role="alert">
      {error instanceof Refusal
        ? visible(error.message)
        : 'The server cannot be reached. Try again when it is back.'}
    </p>
  );
  return { act, busy, failure };
}
