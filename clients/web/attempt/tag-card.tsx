import { Fragment, type ReactNode } from 'react';
import { useSWRConfig } from 'swr';
import type { AttemptRef } from '../../../domain/orchestration/attempt-ref.js';
import { aboutAttempt, aboutRun, questions } from '../../render/dashboard/questions.js';
import { useMayWrite } from '../data/answered.js';
import { request, send } from '../data/source.js';
import { useAction } from '../data/use-action.js';
import { AskFirst } from '../parts/ask-first.js';
import { Badge } from '../parts/badge.js';
import { Card } from '../parts/card.js';
import { visible, When } from '../parts/text.js';
import type { Tags } from './kind-view.js';

/** The tag of a failed attempt, which a person can overrule. */
export function TagCard({ subject, terms, rule, label }: Tags & { subject: AttemptRef }): ReactNode {
  const tag = label?.tag ?? rule;
  const [title, about] = terms[tag ?? ''] ?? ['no tag', 'The diff and the trace cannot tell'];
  const { mutate } = useSWRConfig();
  const { act, busy, failure } = useAction();
  const path = aboutAttempt(subject, 'label');
  // Reports hold the attempt's reason and count its tag.
  const stale = [
    questions.attempt(subject),
    aboutRun(subject.runId, 'report'),
    aboutRun(subject.runId, 'failures'),
  ];
  const refresh = () => mutate((key) => stale.some((start) => String(key).startsWith(start)));
  const save = (given: object) => send(path, given, { method: 'PUT' }).then(refresh);
  const undo = () => request(path, { method: 'DELETE' }).then(refresh);
  return (
    <Card
      title="Why it failed"
      controls={
        useMayWrite() && (
          <>
            <Overrule terms={terms} rule={rule} label={label} onSave={save} />
            {label && (
              <button type="button" aria-disabled={busy} onClick={() => act(undo)}>
                Undo
              </button>
            )}
          </>
        )
      }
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
      {failure}
    </Card>
  );
}

function Overrule({
  terms,
  rule,
  label,
  onSave,
}: Tags & { onSave(label: object): Promise<unknown> }): ReactNode {
  const tag = label?.tag ?? rule;
  const save = async (form: FormData) => {
    await onSave({ tag: form.get('tag'), by: form.get('by'), note: form.get('note') });
    localStorage.setItem('retrial-name', String(form.get('by')));
  };
  return (
    <AskFirst button="Overrule" title="Overrule the tag" confirm="Save" onConfirm={save}>
      <p className="muted">Reports will count your tag in place of the rule's. The attempt stays failed.</p>
      {/* The key resets the fields to the label in force. */}
      <Fragment key={label?.at}>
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
        <input name="note" aria-label="Why" placeholder="Why (optional)" defaultValue={label?.note} />
      </Fragment>
    </AskFirst>
  );
}
