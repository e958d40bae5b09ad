import { type PlotOptions, plot } from '@observablehq/plot';
import { type ReactNode, useEffect, useRef, useState } from 'react';

/** A chart as wide as its place. To assistive technology it is one image: its figures are in a table nearby. */
export function Figure({ name, options }: { name: string; options: PlotOptions }): ReactNode {
  const holder = useRef<HTMLDivElement>(null);
  const [width, setWidth] = useState(0);
  useEffect(() => {
    const observer = new ResizeObserver(([entry]) => setWidth(Math.floor(entry?.contentRect.width ?? 0)));
    if (holder.current) observer.observe(holder.current);
    return () => observer.disconnect();
  }, []);
  useEffect(() => {
    if (width === 0) return;
    const drawn = plot({ width, style: { font: 'inherit', overflow: 'visible' }, ...options });
    drawn.ariaHidden = 'true';

    holder.current?.replaceChildren(drawn);
  }, [width, options]);
  return (
    <div
      ref={holder}
      className="figure-plot"
      role="img"
      aria-label={name}
      style={{ height: options.height }}
    />
  );
}
