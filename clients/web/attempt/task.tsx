import type { ReactNode } from 'react';
import type { TraceEvent } from '../../../domain/trace/events.js';
import { promptInForce, survivingEvents } from '../../../domain/trace/select-events.js';
import { Card } from '../parts/card.js';
import { Pre } from '../parts/text.js';
import type { Attempt } from './use-attempt.js';

/** The prompts as the journal has them, with the variant's templates and skills and a fork's changes. */
export function Task({ events, task = '' }: Attempt): ReactNode {
  const conversations = conversationsOf(events).filter((own) => promptInForce(own, 'user'));
  if (conversations.length === 0) {
    return (
      <Card title="The case's text" about="No prompt is on record for this attempt.">
        <Pre text={task} />
      </Card>
    );
  }
  const system = promptInForce(survivingEvents(events), 'system')?.text;
  return (
    <>
      {conversations.map((own, at) => (
        <Card
          key={at}
          title="What the agent was told"
          about={conversations.length > 1 && `Part ${at + 1} of the task`}
        >
          <Pre text={promptInForce(own, 'user')?.text ?? ''} />
        </Card>
      ))}
      {system && (
        <Card title="Its system prompt">
          <Pre text={system} />
        </Card>
      )}
    </>
  );
}

/** A case of several steps begins a new conversation at each. */
function conversationsOf(trace: TraceEvent[]): TraceEvent[][] {
  const conversations: TraceEvent[][] = [[]];
  for (const event of survivingEvents(trace)) {
    if (event.type === 'note' && event.beginsStep) conversations.push([]);
    conversations.at(-1)?.push(event);
  }
  return conversations;
}
