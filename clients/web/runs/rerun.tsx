import { type ReactNode, useState } from 'react';
import useSWR from 'swr';
import { formatNumber, formatUsd, plural } from '../../../domain/report/text.js';
import type { RerunRequest } from '../../../domain/reruns/request.js';
import type { RerunForecast } from '../../../domain/runs/forecast.js';
import { aboutRun } from '../../render/dashboard/questions.js';
import { Refusal, send } from '../data/source.js';
import { useStart } from '../data/use-start.js';
import { runLink } from '../navigation/links.js';
import { AskFirst } from '../parts/ask-first.js';
import { visible } from '../parts/text.js';

/** `attempts` is per case and variant. It says what a rerun would keep, make and cost before it starts one. */
export function Rerun({ runId, attempts }: { runId: string; attempts: number }): ReactNode {
  const choices: [title: string, about: string, request: RerunRequest][] = [
    ['Errors and changes', 'Attempts that ended in an error, or whose part of the suite has changed', {}],
    [
      'Failures',
      'Once more each, to tell flaky from broken. These stay out of the rates',
      { failures: true },
    ],
    ['One more attempt', `At every case, making ${attempts + 1}`, { attempts: attempts + 1 }],
  ];
  const [chosen, setChosen] = useState(0);
  // Asked afresh at each opening, since the suite's files may have been edited.
  const [openedAt, setOpenedAt] = useState<number>();
  const request = choices[chosen]?.[2];
  const estimate = () => send<RerunForecast>(aboutRun(runId, 'reruns/estimates'), request);
  const { data, error } = useSWR<RerunForecast, Error>(
    openedAt ? ['rerun', runId, chosen, openedAt] : null,
    estimate,
  );
  const startRun = useStart();
  const start = async () => {
    location.hash = runLink((await startRun(aboutRun(runId, 'reruns'), request)).runId);
  };
  const hasWork = data !== undefined && data.attempts + data.regrades > 0;
  return (
    <AskFirst
      button="Rerun"
      title="Rerun"
      confirm="Start the rerun"
      canConfirm={hasWork}
      onOpen={() => setOpenedAt(Date.now())}
      onConfirm={start}
    >
      {choices.map(([title, about], index) => (
        <label key={title} className="option">
          <input type="radio" name="choice" checked={index === chosen} onChange={() => setChosen(index)} />
          <span>
            {title}
            <small>{about}</small>
          </span>
        </label>
      ))}
      <p className="notice" role="status">
        {data && (hasWork ? describe(data) : 'Nothing needs this: every attempt would be kept as it is.')}
        {!data &&
          error &&
          (error instanceof Refusal ? visible(error.message) : 'The server cannot be reached.')}
        {!data && !error && 'Working out what it would take…'}
      </p>
    </AskFirst>
  );
}

function describe({ kept, attempts, regrades, usd, mostUsd }: RerunForecast): string {
  const most = mostUsd === null ? '' : ` Budgets allow ${formatUsd(mostUsd)}.`;
  return [
    `A new run keeps ${plural(kept, 'attempt')} and makes ${formatNumber(attempts)}`,
    usd === null ? `, at a cost that is not known.${most}` : `, for about ${formatUsd(usd)}.`,
    regrades > 0 ? ` It grades ${formatNumber(regrades)} again, and any judge is paid for those too.` : '',
  ].join('');
}
