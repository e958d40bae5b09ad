import type { ReactNode } from 'react';
import type { Failures, FilledChart } from '../../../domain/report/failures.js';
import { plural } from '../../../domain/report/text.js';
import { questions } from '../../render/dashboard/questions.js';
import { Answered } from '../data/answered.js';
import { useParams } from '../navigation/place.js';
import { Badge } from '../parts/badge.js';
import { SectionCard, sectionsOf } from '../parts/blocks.js';
import { Card } from '../parts/card.js';
import { Bar } from '../parts/interval.js';
import { Table } from '../parts/table.js';
import { visible } from '../parts/text.js';
import { AttemptList } from './attempt-list.js';
import { MeasuredCauses } from './measured-causes.js';
import { VariantLink } from './names.js';
import { useRun } from './run-context.js';

export function FailuresPage(): ReactNode {
  const { report, where } = useRun();
  const isBar = useParams().get('bar') !== undefined;
  return (
    <Answered question={questions.failures(report.runId, where)}>
      {(failures) => (isBar ? <BehindBar {...failures} /> : <Charts {...failures} />)}
    </Answered>
  );
}

function Charts({ charts, analyses }: Failures): ReactNode {
  const sections = sectionsOf(analyses);
  const decisions = sections.filter(({ title }) => /\bRAG\b/.test(title));
  const rest = sections.filter((section) => !decisions.includes(section));
  const hasFailures = useRun().report.variants.some(({ passes, scored }) => passes < scored);
  return (
    <>
      <MeasuredCauses />
      {charts.length + sections.length === 0 && (
        <p className="empty">
          {hasFailures ? 'Nothing that was recorded says why.' : 'No attempt has failed.'}
        </p>
      )}
      {decisions.map((section) => (
        <SectionCard key={section.title} {...section} />
      ))}
      {charts.map((chart) => (
        <BarTable key={chart.id} {...chart} />
      ))}
      {rest.length > 0 && (
        <details className="more">
          <summary>The full analysis, as the report has it</summary>
          <div className="stack">
            {rest.map((section) => (
              <SectionCard key={section.title} {...section} />
            ))}
          </div>
        </details>
      )}
    </>
  );
}

function BarTable({ id: chart, title, about, columns, rows }: FilledChart): ReactNode {
  const { link } = useRun();
  const fields = columns.map((column, index) => {
    const cell = ({ variant, bars }: FilledChart['rows'][number]) => {
      const { text = '', length = 0, attempts = [] } = bars[index] ?? {};
      if (attempts.length === 0)
        return (
          <span className="reading muted">
            <b>{text}</b>
          </span>
        );
      const name = visible(`${text}: ${column.title}, ${variant}`);
      return (
        <a className="reading" href={link('failures', { chart, variant, bar: column.id })} aria-label={name}>
          <b>{text}</b>
          <Bar length={length} />
        </a>
      );
    };
    const head = (
      <>
        {column.title}
        <small>{column.about}</small>
      </>
    );
    return rows.some(({ bars }) => bars[index]?.attempts.length) && { title: column.title, head, cell };
  });
  return (
    <Card title={title} about={about} controls={<Badge>inferred from traces</Badge>}>
      <Table
        name={title}
        className="stacks bars"
        rows={rows}
        fields={[{ title: 'Variant', cell: ({ variant }) => <VariantLink id={variant} /> }, ...fields]}
      />
    </Card>
  );
}

function BehindBar({ charts, attempts }: Failures): ReactNode {
  const { link } = useRun();
  const params = useParams();
  const chart = charts.find(({ id }) => id === params.get('chart'));
  const index = chart?.columns.findIndex(({ id }) => id === params.get('bar')) ?? -1;
  const row = chart?.rows.find(({ variant }) => variant === params.get('variant'));
  const [column, bar] = [chart?.columns[index], row?.bars[index]];
  const back = <a href={link('failures')}>All charts</a>;
  if (!(chart && row && column && bar?.attempts.length))
    return <p className="empty">That bar has no attempts. {back}</p>;
  return (
    <Card
      title={`${chart.title}: ${column.title}`}
      about={`${plural(bar.attempts.length, 'attempt')} of ${visible(row.variant)}. ${column.about ?? ''}`}
      controls={back}
    >
      <AttemptList attempts={bar.attempts.flatMap((position) => attempts[position] ?? [])} by="case" />
    </Card>
  );
}
