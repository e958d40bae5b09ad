import type { ReactNode } from 'react';
import type { KindView } from '../../../clients/web/attempt/kind-view.js';
import { StepLink } from '../../../clients/web/attempt/step-link.js';
import { Badge } from '../../../clients/web/parts/badge.js';
import { Card } from '../../../clients/web/parts/card.js';
import { visible } from '../../../clients/web/parts/text.js';
import { plural } from '../../../domain/report/text.js';
import { effectTerms, tagTerms } from '../report/terms.js';
import type { TriageFindings } from '../schema/findings.js';

export const triageView: KindView<TriageFindings> = {
  Cards: TriageFindingCards,
  tags: ({ failure, label }) => ({ terms: tagTerms, rule: failure, label }),
  stepsBehind: ({ steps }) => steps,
  citedText: ({ citations }, cite) => citations[cite]?.quote,
};

function TriageFindingCards({ findings }: { findings: TriageFindings }): ReactNode {
  const { expected, verdict, citations, evidence, precedents } = findings;
  return (
    <>
      <Card title="Verdict">
        <ul className="items">
          <li className="split">
            It said{' '}
            <Badge tone={verdict === expected ? 'good' : 'bad'}>{verdict ?? 'nothing readable'}</Badge>
          </li>
          <li className="split">
            Expected <Badge>{expected}</Badge>
          </li>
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
