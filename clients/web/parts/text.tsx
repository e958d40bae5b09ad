/** Anyone's text, shown as text. React escapes markup; this deals with what is invisible. */
import { type ReactNode, useState } from 'react';
import { formatNumber } from '../../../domain/report/text.js';

const hidden = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;
const shortText = 20_000;

/** Terminal escapes and direction overrides are spelt out, and do nothing: \x1b[31m. */
export function visible(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(hidden, (control) => {
    const code = control.charCodeAt(0);
    return `\\${code < 0x100 ? 'x' : 'u'}${code.toString(16).padStart(2, '0')}`;
  });
}

/** Finds the words in any letter case and however they are spaced, as a citation is matched. */
export function patternOf(words: string | undefined): RegExp | undefined {
  const parts = words?.split(/\s+/).filter(Boolean) ?? [];
  const escaped = parts.map((part) => part.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'));
  return parts.length === 0 ? undefined : new RegExp(`(${escaped.join('\\s+')})`, 'i');
}

export function Marked({ text, pattern }: { text: string; pattern?: RegExp }): ReactNode {
  if (!pattern) return visible(text);
  return text
    .split(pattern)
    .map((piece, index) => (index % 2 ? <mark key={index}>{visible(piece)}</mark> : visible(piece)));
}

/** Preformatted. Very long text waits to be asked for, unless what is sought lies in the rest. */
export function Pre({ text, pattern }: { text: string; pattern?: RegExp }): ReactNode {
  const [whole, setWhole] = useState(false);
  const isCut = !whole && text.length > shortText && !pattern?.test(text.slice(shortText / 2));
  return (
    <>
      <pre>
        <Marked text={isCut ? text.slice(0, shortText) : text || '(empty)'} pattern={pattern} />
      </pre>
      {isCut && (
        <button type="button" onClick={() => setWhole(true)}>
          Show {formatNumber(text.length - shortText)} more characters
        </button>
      )}
    </>
  );
}

const moment = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeStyle: 'short' });

export function When({ at }: { at: string }): ReactNode {
  return <time dateTime={at}>{moment.format(new Date(at))}</time>;
}
