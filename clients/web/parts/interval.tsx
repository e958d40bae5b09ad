import type { ReactNode } from 'react';
import { formatInterval, formatPercent } from '../../../domain/report/text.js';
import type { Estimate } from '../../../domain/statistics/estimate.js';

const percent = (share: number): string => `${share * 100}%`;

/** A rate on a track from 0 to 100%, with its interval. `band` shades another's interval behind it. */
export function Interval({ estimate, band }: { estimate?: Estimate; band?: Estimate }): ReactNode {
  if (!estimate || estimate.value === null) return <span className="muted">no score</span>;
  const span = ({ low, high }: Estimate) => ({ left: percent(low ?? 0), right: percent(1 - (high ?? 1)) });
  const range = `95% interval ${formatInterval(estimate)}`;
  return (
    <span className="interval">
      <b>{formatPercent(estimate.value)}</b>
      <span className="track" role="img" aria-label={range} title={range}>
        {band && band.low !== null && <span className="band" style={span(band)} />}
        <span className="range" style={span(estimate)} />
        <span className="point" style={{ left: percent(estimate.value) }} />
      </span>
    </span>
  );
}

/** A length from 0 to 1. Its figure always stands beside it. */
export function Bar({ length }: { length: number }): ReactNode {
  return (
    <span className="bar">{length > 0 && <span style={{ width: percent(Math.min(length, 1)) }} />}</span>
  );
}
