import type { ReactNode } from 'react';
import useSWR, { type SWRConfiguration, type SWRResponse } from 'swr';
import { type Question, questions } from '../../render/dashboard/questions.js';
import { ask, Refusal, snapshot } from './source.js';
import { Trouble } from './trouble.js';

export const retryMs = 2000;

export const answerPolicy: SWRConfiguration = {
  fetcher: ask,
  // A report can be megabytes, so it is neither refetched on focus nor deep-compared. The event streams say when
  // it is stale.
  revalidateOnFocus: false,
  compare: Object.is,
  onErrorRetry(error, _key, _config, revalidate) {
    if (!(error instanceof Refusal)) setTimeout(revalidate, retryMs);
  },
};

export function useAnswer<Answer>(
  question: Question<Answer> | null,
  options?: SWRConfiguration,
): SWRResponse<Answer, Error> {
  return useSWR(question, options);
}

interface AnsweredProps<Answer> {
  question: Question<Answer>;
  /** Ask again this often. */
  everyMs?: number;
  children(answer: Answer): ReactNode;
}

export function Answered<Answer>({ question, everyMs, children }: AnsweredProps<Answer>): ReactNode {
  const { data, error } = useAnswer(question, { refreshInterval: everyMs });
  return data === undefined ? <Awaited error={error} /> : children(data);
}

export function Awaited({ error }: { error?: Error }): ReactNode {
  if (error) return <Trouble error={error} />;
  return (
    <p className="empty loading" role="status">
      Loading…
    </p>
  );
}

export function useMayWrite(): boolean {
  return useAnswer(snapshot ? null : questions.session()).data?.readOnly === false;
}

/** For when the server goes away under a page that is already drawn. */
export function ConnectionNotice(): ReactNode {
  const { data, error } = useAnswer(questions.session(), { refreshInterval: 2 * retryMs });
  if (!data || !error) return null;
  return (
    <p className="notice warn lost" role="alert">
      <b>The connection to the server is lost.</b> What you see may be out of date.{' '}
      {error instanceof Refusal
        ? `${error.message} Reload the page.`
        : 'It will catch up when the server is back.'}
    </p>
  );
}
