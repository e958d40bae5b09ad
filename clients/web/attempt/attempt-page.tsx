import type { ReactNode } from 'react';
import type { AttemptRef } from '../../../domain/orchestration/attempt-ref.js';
import { questions } from '../../render/dashboard/questions.js';
import { useAnswer } from '../data/answered.js';
import { snapshot } from '../data/source.js';
import { attemptLink, runLink, useAttemptLink, useWhere } from '../navigation/links.js';
import { ParamScope, useParams } from '../navigation/place.js';
import { Select } from '../parts/controls.js';
import { PageHead } from '../parts/page-head.js';
import { AttemptPane } from './attempt-pane.js';
import { useStored } from './use-attempt.js';

/** One attempt, or two at the same case side by side. */
export function AttemptPage({ runId }: { runId: string }): ReactNode {
  const { get } = useParams();
  const where = useWhere();
  const refOf = (scope: string): AttemptRef => ({
    runId: get(`${scope}run`) ?? runId,
    case: get('case') ?? '',
    variant: get(`${scope}variant`) ?? '',
    attempt: Number(get(`${scope}attempt`) ?? 1),
  });
  const first = refOf('');
  const forkedFrom = useAnswer(snapshot ? null : questions.attempt(first)).data?.forkedFrom;
  const parent = forkedFrom && { ...forkedFrom, case: first.case };
  // A fork is shown beside its parent, unless the address says otherwise.
  const second = get('b.variant') !== undefined ? refOf('b.') : get('alone') ? undefined : parent;
  const at = parent && second && attemptLink(second) === attemptLink(parent) ? parent.at : undefined;
  const partingOf = (isFork: boolean) => (at === undefined ? undefined : { at, isFork });
  return (
    <>
      <PageHead
        title={first.case}
        trail={
          <span className="dotted">
            <a href={runLink(runId, 'leaderboard', { where })}>{runId}</a>
            <a href={runLink(runId, 'grid', { where })}>Grid</a>
            <a href={runLink(runId, 'case', { case: first.case, where })}>All attempts at this case</a>
          </span>
        }
        actions={<BesidePicker first={first} second={second} parent={parent} />}
      />
      <div className={second ? 'panes two' : 'panes'}>
        <AttemptPane key={attemptLink(first)} subject={first} beside={second} parting={partingOf(true)} />
        {second && (
          <ParamScope value="b.">
            <AttemptPane
              key={attemptLink(second)}
              subject={second}
              beside={first}
              parting={partingOf(false)}
            />
          </ParamScope>
        )}
      </div>
    </>
  );
}

interface PickerProps {
  first: AttemptRef;
  second?: AttemptRef;
  /** The attempt that `first` is a fork of. */
  parent?: AttemptRef;
}

function BesidePicker({ first, second, parent }: PickerProps): ReactNode {
  const linkTo = useAttemptLink();
  // A large run's report would hold up the trace, so it is asked for afterwards.
  const hasTrace = useStored(first).trace.data !== undefined;
  const report = useAnswer(hasTrace ? questions.report(first.runId) : null).data;
  const cells = report?.cases.find(({ id }) => id === first.case)?.cells ?? [];
  const alone = linkTo(first) + (parent ? '&alone=1' : '');
  const options = new Map([[alone, 'nothing']]);
  if (second) options.set(linkTo(first, second), `${second.variant} #${second.attempt} of ${second.runId}`);
  if (parent) options.set(linkTo(first, parent), 'the attempt that was forked');
  for (const { variant, attempts } of cells) {
    for (const { attempt, outcome } of attempts) {
      if (variant === first.variant && attempt === first.attempt) continue;
      options.set(linkTo(first, { ...first, variant, attempt }), `${variant} #${attempt}: ${outcome}`);
    }
  }
  if (options.size === 1) return null;
  return (
    <Select
      label="Set beside"
      value={second ? linkTo(first, second) : alone}
      options={[...options]}
      onChange={(link) => location.assign(link)}
    />
  );
}
