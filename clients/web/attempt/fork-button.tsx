import type { ReactNode } from 'react';
import type { ForkChange } from '../../../domain/forks/fork.js';
import { plural } from '../../../domain/report/text.js';
import { aboutRun } from '../../render/dashboard/questions.js';
import { useMayWrite } from '../data/answered.js';
import { useStart } from '../data/use-start.js';
import { attemptLink } from '../navigation/links.js';
import { AskFirst } from '../parts/ask-first.js';
import type { Attempt } from './use-attempt.js';

const changes = {
  say: 'Say this to the agent',
  toolResult: 'Give the last tool call this result',
  skills: 'Add this skill',
  systemPrompt: 'Use this system prompt',
  model: 'Use this model (PROVIDER/NAME)',
  budget: 'Use this budget (modelCalls=200)',
} satisfies Partial<Record<keyof ForkChange, string>>;

function changeOf(name: string, text: string): ForkChange {
  if (name === 'skills') return { skills: [text] };
  if (name !== 'budget') return { [name]: name === 'model' ? text.trim() : text };
  const [limit = '', value = ''] = text.split('=').map((part) => part.trim());
  return { budget: { [limit]: Number(value) || value } };
}

/** Starts a fork that keeps `at` model calls, and opens its first attempt. */
export function ForkButton({ attempt: forked, at }: { attempt: Attempt; at: number }): ReactNode {
  const { runId, case: id, variant, attempt, onlyFromStart } = forked;
  const startRun = useStart();
  if (!useMayWrite()) return null;
  if (at > 0 && onlyFromStart) return <small>It can be forked only from its start: {onlyFromStart}.</small>;
  const start = async (form: FormData) => {
    const text = String(form.get('text'));
    const change = text.trim() ? changeOf(String(form.get('change')), text) : undefined;
    const request = { case: id, variant, attempt, at, attempts: Number(form.get('attempts')), ...change };
    const made = await startRun(aboutRun(runId, 'forks'), request);
    location.hash = attemptLink({
      runId: made.runId,
      case: id,
      variant: change ? 'changed' : 'control',
      attempt: 1,
    });
  };
  return (
    <AskFirst button="Fork from here" title="Fork this attempt" confirm="Start the fork" onConfirm={start}>
      <p className="muted">
        This makes a new run that {at === 0 ? 'starts afresh' : `keeps ${plural(at, 'model call')} for free`},
        and goes on both with your change and without. With no text, it only goes on unchanged.
      </p>
      <select name="change" aria-label="What to change">
        {Object.entries(changes).map(([name, title]) => (
          <option key={name} value={name}>
            {title}
          </option>
        ))}
      </select>
      <textarea name="text" aria-label="The change" rows={4} />
      <label className="field">
        Attempts on each side
        <input type="number" name="attempts" min={1} defaultValue={5} required />
      </label>
    </AskFirst>
  );
}
