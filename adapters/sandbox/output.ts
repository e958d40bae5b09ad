/** Keeps the start and the end of a stream in fixed memory. */
export class Output {
  private readonly head: Buffer[] = [];
  private readonly tail: Buffer[] = [];
  private headBytes = 0;
  private tailBytes = 0;
  private seenBytes = 0;

  constructor(private readonly maxBytes: number) {}

  get cutBytes(): number {
    return Math.max(0, this.seenBytes - this.maxBytes);
  }

  add(chunk: Buffer): void {
    this.seenBytes += chunk.length;
    const room = Math.ceil(this.maxBytes / 2) - this.headBytes;
    if (room > 0) {
      this.head.push(chunk.subarray(0, room));
      this.headBytes += Math.min(room, chunk.length);
    }
    if (chunk.length <= room) return;
    this.tail.push(chunk.subarray(room));
    this.tailBytes += chunk.length - room;
    while (this.tail[0] && this.tailBytes - this.tail[0].length >= this.maxBytes - this.headBytes) {
      this.tailBytes -= this.tail[0].length;
      this.tail.shift();
    }
  }

  text(): string {
    if (this.cutBytes === 0) return Buffer.concat([...this.head, ...this.tail]).toString();
    const tail = Buffer.concat(this.tail).subarray(this.tailBytes - (this.maxBytes - this.headBytes));
    return `${Buffer.concat(this.head)}\n[... ${this.cutBytes} bytes cut ...]\n${tail}`;
  }
}
