import { type ReactNode, useState } from 'react';
import { useSWRConfig } from 'swr';
import { lostWebhooks, triggerTexts } from '../../../domain/campaigns/outcome.js';
import type { CampaignStatus } from '../../../domain/campaigns/status.js';
import { plural } from '../../../domain/report/text.js';
import { questions } from '../../render/dashboard/questions.js';
import { Answered, Awaited, useAnswer, useMayWrite } from '../data/answered.js';
import { Refusal, send } from '../data/source.js';
import { useAction } from '../data/use-action.js';
import { useStart } from '../data/use-start.js';
import { runLink } from '../navigation/links.js';
import { AskFirst } from '../parts/ask-first.js';
import { Badge } from '../parts/badge.js';
import { PageHead, TemporalLink } from '../parts/page-head.js';
import { visible, When } from '../parts/text.js';
import { CampaignBadge } from './badges.js';
import { History } from './history.js';

const everyMs = 4000;

export function CampaignPage({ id }: { id: string }): ReactNode {
  const { data, error } = useAnswer(questions.campaign(id), { refreshInterval: everyMs });
  if (error instanceof Refusal && error.status === 404) return <Deleted id={id} />;
  return data ? <Campaign {...data} /> : <Awaited error={error} />;
}

/** Its runs still link here. */
function Deleted({ id }: { id: string }): ReactNode {
  return (
    <Answered question={questions.firings(id)} everyMs={everyMs}>
      {({ firings }) => (
        <>
          <PageHead
            title={id}
            badges={<Badge>deleted</Badge>}
            about="It will not fire again. Its runs are kept."
          />
          <History firings={firings} />
        </>
      )}
    </Answered>
  );
}

function Campaign({
  id,
  state,
  reason,
  cron,
  timeZone,
  baseline,
  nextAt,
  uiUrl,
  skipped,
  firings,
}: CampaignStatus): ReactNode {
  const lastNotified = firings.findLast(({ deliveries }) => deliveries.length > 0);
  return (
    <>
      <PageHead
        title={id}
        badges={<CampaignBadge state={state} />}
        about={
          <span className="dotted">
            <span>
              <code>{cron}</code> {timeZone}
            </span>
            <span>against {baseline ? <a href={runLink(baseline)}>{baseline}</a> : 'the previous run'}</span>
            {skipped > 0 && <span>{plural(skipped, 'firing')} skipped</span>}
            {nextAt[0] && (
              <span>
                next <When at={nextAt[0]} />
              </span>
            )}
          </span>
        }
        actions={
          <>
            <TemporalLink url={uiUrl} />
            {useMayWrite() && <Controls id={id} state={state} />}
          </>
        }
      />
      {reason && <p className="notice warn">{visible(reason)}</p>}
      {lastNotified &&
        lostWebhooks(lastNotified).map((text) => (
          <p key={text} className="notice bad">
            {visible(text)}
          </p>
        ))}
      <History firings={firings} />
    </>
  );
}

function Controls({ id, state }: Pick<CampaignStatus, 'id' | 'state'>): ReactNode {
  const { act, busy, failure } = useAction();
  const { mutate } = useSWRConfig();
  const start = useStart<CampaignStatus>();
  const [trigger, setTrigger] = useState<CampaignStatus['trigger']>();
  const fire = async () => {
    setTrigger((await start(`${questions.campaign(id)}/trigger`)).trigger);
    await mutate(questions.campaign(id));
  };
  const isOff = state === 'paused' || state === 'unscheduled';
  const order = (verb: string) =>
    send(`${questions.campaign(id)}/${verb}`).then(() => mutate(questions.campaign(id)));
  return (
    <>
      <button type="button" aria-disabled={busy} onClick={() => act(() => order(isOff ? 'resume' : 'pause'))}>
        {isOff ? 'Resume' : 'Pause'}
      </button>
      <AskFirst
        button="Run now"
        title="Run this campaign now?"
        confirm="Start"
        onOpen={() => setTrigger(undefined)}
        onConfirm={fire}
      >
        <p>It costs what a scheduled run does, and joins the trend.</p>
      </AskFirst>
      {trigger && (
        <p className={trigger === 'skipped' ? 'notice warn' : 'notice'} role="status">
          {triggerTexts[trigger]}
        </p>
      )}
      {failure}
    </>
  );
}
