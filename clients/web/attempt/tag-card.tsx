import type { ReactNode } from 'react';
import { useSWRConfig } from 'swr';
import type { AttemptRef } from '../../../domain/orchestration/attempt-ref.js';
import { aboutAttempt, questions } from '../../render/dashboard/questions.js';
import { useMayWrite } from '../data/answered.js';
import { send } from '../data/source.js';
import { AskFirst } from '../parts/ask-first.js';
import { Badge } from '../parts/badge.js';
import { Card } from '../parts/card.js';
import { visible, When } from '../parts/text.js';
import type { Tags } from './kind-view.js';

/** The tag of a failed attempt, which a person can overrule. */
export function TagCard({ subject, terms, rule, label }: Tags & { subject: AttemptRef }): ReactNode {
  const tag = label?.tag ?? rule;
  const [title, about] = terms[tag ?? ''] ?? ['no tag', 'The diff and the trace cannot tell'];
  return (
    <Card
      title="Why it failed"
      controls={useMayWrite() && <Overrule subject={subject} terms={terms} tag={tag} />}
    >
      <ul className="items">
        <li>
          <Badge>{title}</Badge>
          <small>{about}.</small>
          {label && (
            <small>
              Set by {visible(label.by)}, <When at={label.at} />. The rule said {rule ?? 'nothing'}.{' '}
              {visible(label.note ?? '')}
            </small>
          )}
        </li>
      </ul>
    </Card>
  );
}

function Overrule({
  subject,
  terms,
  tag,
}: Pick<Tags, 'terms'> & { subject: AttemptRef; tag?: string }): ReactNode {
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
      {Object.entries(terms).map(([value, [title, about]]) => (
        <label key={value} className="option">
          <input type="radio" name="tag" value={value} defaultChecked={value === tag} required />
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
