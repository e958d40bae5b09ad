import type { ReactNode } from 'react';

interface CardProps {
  title: string;
  about?: ReactNode;
  controls?: ReactNode;
  children: ReactNode;
}

export function Card({ title, about, controls, children }: CardProps): ReactNode {
  return (
    <section className="card">
      <header>
        <div>
          <h2>{title}</h2>
          {about && <p className="muted">{about}</p>}
        </div>
        {controls && <div className="row">{controls}</div>}
      </header>
      {children}
    </section>
  );
}

type Fact = [name: string, value: ReactNode, note?: ReactNode];

/** Headline figures. Those that do not apply are passed as false. */
export function Facts({ facts }: { facts: (Fact | false)[] }): ReactNode {
  return (
    <dl className="facts">
      {facts
        .filter((fact) => fact !== false)
        .map(([name, value, note]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>
              {value}
              {note && <small>{note}</small>}
            </dd>
          </div>
        ))}
    </dl>
  );
}
