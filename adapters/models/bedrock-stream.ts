import { EventStreamCodec } from '@smithy/eventstream-codec';

const codec = new EventStreamCodec(
  (bytes) => Buffer.from(bytes as Uint8Array).toString(),
  (text) => Buffer.from(text),
);

/** Bedrock wraps each of Anthropic's events in a binary frame, which starts with its own length. */
export async function* asServerSentEvents(body: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  let unread = Buffer.alloc(0);
  for await (const chunk of body) {
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= 4 && unread.length >= unread.readUInt32BE(0)) {
      const length = unread.readUInt32BE(0);
      const event = eventIn(unread.subarray(0, length));
      unread = unread.subarray(length);
      yield Buffer.from(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
    }
  }
}

function eventIn(frame: Uint8Array): { type: string; error?: object } {
  const { headers, body } = codec.decode(frame);
  const { bytes, message } = JSON.parse(Buffer.from(body).toString());
  if (bytes) return JSON.parse(Buffer.from(bytes, 'base64').toString());
  return { type: 'error', error: { type: headers[':exception-type']?.value, message } };
}
