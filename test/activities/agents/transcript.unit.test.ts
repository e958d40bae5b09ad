import { expect, test } from 'vitest';
import { Transcript } from '../../../domain/gateway/transcript.js';

const call = (id) => ({ id, name: 'ls', input: {} });
const answered = (callId, output) => [{ role: 'assistant' }, { role: 'tool', callId, output }];
const outputs = (transcript, conversation) => transcript.results(conversation, 0).map(({ output }) => output);

test('results are recorded once where each follows its own call', () => {
  const transcript = new Transcript([]);
  transcript.called([call('a'), call('b')], 0);
  const conversation = [...answered('a', 'first'), ...answered('b', 'second')];
  expect(outputs(transcript, conversation)).toEqual(['first', 'second']);
  expect(outputs(transcript, conversation)).toEqual([]);
});

test('an old result does not answer a new call with the same id', () => {
  const transcript = new Transcript([]);
  transcript.called([call('a')], 0);
  expect(outputs(transcript, answered('a', 'old'))).toEqual(['old']);
  transcript.called([call('a')], 0);
  expect(outputs(transcript, [...answered('a', 'old'), ...answered('a', 'new')])).toEqual(['new']);
});
