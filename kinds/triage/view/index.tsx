import type { ReactNode } from 'react';
import { useSWRConfig } from 'swr';
import { aboutAttempt, questions } from '../../../clients/render/dashboard/questions.js';
import type { KindView } from '../../../clients/web/attempt/kind-view.js';
import { StepLink } from '../../../clients/web/attempt/step-link.js';
import { useMayWrite } from '../../../clients/web/data/answered.js';
import { send } from '../../../clients/web/data/source.js';
import { AskFirst } from '../../../clients/web/parts/ask-first.js';
import { Badge } from '../../../clients/web/parts/badge.js';
import { Card } from '../../../clients/web/parts/card.js';
import { visible, When } from '../../../clients/web/parts/text.js';
import type { AttemptRef } from '../../../domain/orchestration/attempt-ref.js';
import { plural } from '../../../domain/report/text.js';
import { effectTerms, tagTerms } from '../report/terms.js';
import type { FailureTag, TriageFindings } from '../schema/findings.js';

export const triageView: KindView<TriageFindings> = {
  Cards: TriageFindingCards,
  stepsBehind: ({ steps }) => steps,
  citedText: ({ citations }, cite) => citations[cite]?.quote,
};

function TriageFindingCards({
  subject,
  findings,
}: {
  subject: AttemptRef;
  findings: TriageFindings;
}): ReactNode {
  const { expected, verdict, failure, label, citations, evidence, precedents } = findings;
  const tag = label?.tag ?? failure;
  const mayWrite = useMayWrite();
  return (
    <>
      <Card title="Verdict" controls={tag && mayWrite && <Overrule subject={subject} tag={tag} />}>
        <ul className="items">
          <li className="split">
            It said{' '}
            <Badge tone={verdict === expected ? 'good' : 'bad'}>{verdict ?? 'nothing readable'}</Badge>
          </li>
          <li className="split">
            Expected <Badge>{expected}</Badge>
          </li>
          {tag && (
            <li>
              <span className="split">
                Tag <Badge>{tag}</Badge>
              </span>
              <small>{tagTerms[tag][1]}.</small>
              {label && (
                <small>
                  Set by {visible(label.by)}, <When at={label.at} />. The rule said {failure}.{' '}
                  {visible(label.note ?? '')}
                </small>
              )}
            </li>
          )}
        </ul>
      </Card>
      {citations.length > 0 && <Citations citations={citations} />}
      {evidence.length > 0 && <Evidence evidence={evidence} />}
      {precedents && precedents.threads.length > 0 && (
        <Card
          title="Past threads"
          about={
            precedents.shown ? `It was shown ${plural(precedents.threads.length, 'thread')}.` : undefined
          }
        >
          {precedents.effect && (
            <p>What they would have done: {effectTerms[precedents.effect][0].toLowerCase()}.</p>
          )}
          <small>
            {visible([precedents.reason, precedents.threads.join(', ')].filter(Boolean).join(' '))}
          </small>
        </Card>
      )}
    </>
  );
}

function Citations({ citations }: Pick<TriageFindings, 'citations'>): ReactNode {
  return (
    <Card title="Citations">
      <ul className="items">
        {citations.map(({ source, quote, real, step }, cite) => (
          <li key={cite}>
            <blockquote>{visible(quote)}</blockquote>
            <span className="split">
              <span className="muted">
                {visible(source)}
                {step !== undefined && (
                  <>
                    , <StepLink seq={step} cite={cite}>{`quoted from step ${step}`}</StepLink>
                  </>
                )}
              </span>
              <Badge tone={real ? 'good' : 'bad'}>{real ? 'real' : 'not real'}</Badge>
            </span>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function Evidence({ evidence }: Pick<TriageFindings, 'evidence'>): ReactNode {
  return (
    <Card title="Expected evidence">
      <ul className="items">
        {evidence.map(({ text, cited, reached, steps }) => (
          <li key={text}>
            {visible(text)}
            <span className="row tight">
              {reached !== undefined && (
                <Badge tone={reached ? 'good' : 'bad'}>{reached ? 'reached' : 'not reached'}</Badge>
              )}
              {cited !== undefined && (
                <Badge tone={cited ? 'good' : 'bad'}>{cited ? 'cited' : 'not cited'}</Badge>
              )}
              {steps.map((seq) => (
                <StepLink key={seq} seq={seq} />
              ))}
            </span>
          </li>
        ))}
      </ul>
    </Card>
  );
}

function Overrule({ subject, tag }: { subject: AttemptRef; tag: FailureTag }): ReactNode {
  const { mutate } = useSWRConfig();
  const save = async (form: FormData) => {
    const label = { tag: form.get('tag'), by: form.get('by'), note: form.get('note') || undefined };
    await send(aboutAttempt(subject, 'label'), label, { method: 'PUT' });
    localStorage.setItem('retrial-name', String(label.by));
    await mutate(questions.attempt(subject));
  };
  return (
    <AskFirst button="Overrule" title="Overrule the tag" confirm="Save" onConfirm={save}>
      <p className="muted">Reports will count your tag in place of the rule's. The attempt stays failed.</p>
      {Object.entries(tagTerms).map(([value, [title, about]]) => (
        <label key={value} className="option">
          <input type="radio" name="tag" value={value} defaultChecked={value === tag} />
          <span>
            {title}
            <small>{about}</small>
          </span>
        </label>
      ))}
      <input
        name="by"
        aria-label="Your name"
        placeholder="Your name"
        defaultValue={localStorage.getItem('retrial-name') ?? ''}
        required
      />
      <input name="note" aria-label="Why" placeholder="Why (optional)" />
    </AskFirst>
  );
}
