import type { ReactNode } from 'react';
import { useParams } from '../navigation/place.js';

interface StepLinkProps {
  seq: number;
  /** The citation to highlight there. */
  cite?: number;
  children?: ReactNode;
}

/** Opens a step in this pane's timeline, clearing whatever would hide it. */
export function StepLink({ seq, cite, children }: StepLinkProps): ReactNode {
  const cleared = { tab: undefined, q: undefined, show: undefined, page: undefined };
  return <a href={useParams().href({ ...cleared, step: seq, cite })}>{children ?? `step ${seq}`}</a>;
}
