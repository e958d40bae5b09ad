/** A small world, and the pieces that scripted agents are made of. */
export const worldFiles = {
  'db.sql': `
    CREATE TABLE orders (id int, status text, email text);
    CREATE TABLE order_drafts (id int, status text);
    INSERT INTO orders VALUES (7, 'awaiting_approval', 'pat@example.com'), (8, 'paid', NULL);
    INSERT INTO order_drafts VALUES (7, 'awaiting_approval')`,
  'app.log': [
    '2025-03-04T10:00:00Z ERROR thumbnails gave up after 7 tries',
    '2025-03-04T11:00:00Z INFO estimates refused order=7 reason=not_approved',
    '2025-03-09T11:00:00Z INFO order=7 root cause found: the approval was skipped',
  ].join('\n'),
};

export const logs = { type: 'files', path: 'app.log' };
export const database = { type: 'pglite', path: 'db.sql', hints: { orders: 'The live orders' } };

export const row = 'id=7 | status=awaiting_approval';
export const refusal = 'estimates refused order=7 reason=not_approved';
export const noise = 'ERROR thumbnails gave up after 7 tries';
export const inLogs = { text: 'it was refused', source: 'logs', contains: ['order=7', 'not_approved'] };

export const sql = (text) => ({ name: 'query_database', input: { sql: text } });
export const grep = (query) => ({ name: 'search_logs', input: { query } });

export const answer = (verdict, ...quotes) =>
  JSON.stringify({
    verdict,
    summary: 'Because.',
    evidence: quotes.map((quote) => ({ source: 'logs', quote })),
  });

/** Makes the calls in its first turn, if there are any, and then says its last words. */
export const act = ({ turn }, calls, text) =>
  turn === 0 && calls.length > 0 ? { toolCalls: calls } : { text };

/** A card's report starts with its id in square brackets, which tells a script what it is being asked. */
export const cardIn = ({ messages }) => /\[([\w-]+)\]/.exec(messages[0].text)[1];

export const card = (id, more = {}) => ({
  id,
  report: `[${id}] The estimate button on order 7 is greyed out.`,
  reported_at: '2025-03-04T12:00:00Z',
  expected_verdict: 'user_error',
  expected_evidence: [inLogs],
  ...more,
});

export const thread = (id, at, report, ...replies) => ({
  id,
  messages: [report, ...replies].map((text) => ({ author: 'someone', at, text })),
});

export const jsonl = (values) => values.map((value) => JSON.stringify(value)).join('\n');
