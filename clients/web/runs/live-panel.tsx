import type { ReactNode } from 'react';
import { formatMs, formatNumber, formatUsd, plural } from '../../../domain/report/text.js';
import type { LiveStatus } from '../../api/schemas.js';
import { useAttemptLink } from '../navigation/links.js';
import { Facts } from '../parts/card.js';
import { visible } from '../parts/text.js';
import { Progress } from './progress.js';

const fewRunning = 8;

/** Where an unfinished run stands. */
export function LivePanel({ status }: { status: LiveStatus }): ReactNode {
  const { runId, state, tally, timeLeftMs, maxUsd, reason, running, steps } = status;
  const attemptLink = useAttemptLink();
  const doing = [...new Set(steps.flatMap((step) => step.doing ?? []))].slice(0, 3);
  return (
    <>
      {reason && <p className="notice warn">{visible(reason)}</p>}
      <Facts
        facts={[
          ['Progress', <Progress key="bar" status={status} />, 'The figures below may still move'],
          [
            'Passed',
            formatNumber(tally.pass),
            `${formatNumber(tally.fail)} failed, ${plural(tally.error, 'error')}`,
          ],
          [
            'Spent',
            formatUsd(tally.usd),
            maxUsd === undefined ? 'where prices are known' : `of a cap of ${formatUsd(maxUsd)}`,
          ],
          state === 'running' && [
            'Time left',
            timeLeftMs === null ? 'not yet known' : formatMs(timeLeftMs),
            'at the pace so far',
          ],
        ]}
      />
      {running.length + doing.length > 0 && (
        <p className="row tight">
          <span className="muted">Under way</span>
          {running.slice(0, fewRunning).map((id) => (
            <a key={JSON.stringify(id)} className="badge live" href={attemptLink({ ...id, runId })}>
              {visible(`${id.case} · ${id.variant} #${id.attempt}`)}
            </a>
          ))}
          {running.length > fewRunning && <span className="muted">and more</span>}
          <span className="muted">{visible(doing.join(' · '))}</span>
        </p>
      )}
    </>
  );
}
