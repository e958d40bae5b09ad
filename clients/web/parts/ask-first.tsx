import { type FormEvent, type ReactNode, useId, useRef } from 'react';
import { useAction } from '../data/use-action.js';

interface AskFirstProps {
  button: string;
  title: string;
  confirm: string;
  canConfirm?: boolean;
  onOpen?(): void;
  onConfirm(form: FormData): Promise<unknown>;
  children: ReactNode;
}

/** A button that opens a form in a dialog, which stays open to say why if the server refuses. */
export function AskFirst({
  button,
  title,
  confirm,
  canConfirm = true,
  onOpen,
  onConfirm,
  children,
}: AskFirstProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const { act, busy, failure } = useAction();
  const submit = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    act(() => onConfirm(form).then(() => dialog.current?.close()));
  };
  return (
    <>
      <button
        type="button"
        onClick={() => {
          dialog.current?.showModal();
          onOpen?.();
        }}
      >
        {button}
      </button>
      <dialog ref={dialog} aria-labelledby={titleId}>
        <form className="stack" onSubmit={submit}>
          <h2 id={titleId}>{title}</h2>
          {children}
          {failure}
          <div className="row end">
            <button type="button" onClick={() => dialog.current?.close()}>
              Back
            </button>
            <button
              type="submit"
              className="primary"
              disabled={!canConfirm}
              aria-disabled={busy || !canConfirm}
            >
              {confirm}
            </button>
          </div>
        </form>
      </dialog>
    </>
  );
}
