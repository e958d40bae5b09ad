import type { ReactNode } from 'react';
import type { LiveStatus } from '../../api/schemas.js';
import { aboutRun } from '../../render/dashboard/questions.js';
import { useMayWrite } from '../data/answered.js';
import { send } from '../data/source.js';
import { useAction } from '../data/use-action.js';
import { AskFirst } from '../parts/ask-first.js';
import { doneIn, hasEnded } from './progress.js';
import { Rerun } from './rerun.js';

interface ControlsProps {
  status: LiveStatus;
  /** Per case and variant. */
  attempts: number;
  onChange(status: LiveStatus): void;
}

export function RunControls({ status, attempts, onChange }: ControlsProps): ReactNode {
  const { act, busy, failure } = useAction();
  const { runId, state, tally, maxUsd, importedFrom } = status;
  if (!useMayWrite() || importedFrom) return null;
  const order = (verb: string, body?: object) => send<LiveStatus>(aboutRun(runId, verb), body).then(onChange);
  const button = (title: string, verb: string) => (
    <button type="button" aria-disabled={busy} onClick={() => act(() => order(verb))}>
      {title}
    </button>
  );
  const isIdle = hasEnded(status) || state === 'interrupted';
  return (
    <>
      {(state === 'running' || state === 'waiting') && button('Pause', 'pause')}
      {state === 'paused' && maxUsd === undefined && button('Continue', 'continue')}
      {state === 'paused' && maxUsd !== undefined && (
        <AskFirst
          button="Continue"
          title="Continue this run"
          confirm="Continue"
          onConfirm={(form) => order('continue', { maxUsd: Number(form.get('cap')) })}
        >
          <label className="field">
            Spending cap, in dollars
            <input type="number" name="cap" min={tally.usd} step="any" defaultValue={maxUsd} required />
          </label>
        </AskFirst>
      )}
      {isIdle && doneIn(status) < tally.planned && button('Resume', 'resume')}
      {!hasEnded(status) && (
        <AskFirst
          button="Cancel"
          title="Cancel this run?"
          confirm="Cancel the run"
          onConfirm={() => order('cancel')}
        >
          <p>Attempts under way stop. Those that have ended are kept, and the run can be resumed.</p>
        </AskFirst>
      )}
      {hasEnded(status) && !status.isFork && <Rerun runId={runId} attempts={attempts} />}
      {failure}
    </>
  );
}
