/** A task's MCP servers as Retrial's tools, so that every agent has them and each call is in the trace. */
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { SSEClientTransport } from '@modelcontextprotocol/sdk/client/sse.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import type { Transport } from '@modelcontextprotocol/sdk/shared/transport.js';
import { CallToolResultSchema, type Tool as Offered } from '@modelcontextprotocol/sdk/types.js';
import { z } from 'zod';
import { defineTool, type Tool } from '../../../../activities/attempt/tool.js';
import { awaitHealth } from '../../../../adapters/sandbox/health-check.js';
import { unlessAborted } from '../../../../adapters/sandbox/instance.js';
import { Output } from '../../../../adapters/sandbox/output.js';
import { Fault } from '../../../../domain/orchestration/faults.js';
import { messageOf } from '../../../../domain/problems.js';
import { toMs } from '../../../../domain/suite/fields.js';
import { commandTimeoutOf } from '../../../../domain/suite/variant.js';
import type { McpServer } from '../../schema/harbor.js';
import { filled } from './images.js';
import type { Terminal } from './terminal.js';

/** A server with no health check may still be starting. */
const patience = {
  intervalMs: 1000,
  timeoutMs: 60_000,
  startPeriodMs: 30_000,
  startIntervalMs: 1000,
  retries: 1,
};

export interface McpConnection {
  tools: Tool[];
  close(): Promise<void>;
}

export async function connectMcp(server: McpServer, terminal: Terminal): Promise<McpConnection> {
  const tools: Tool[] = [];
  let client: Client | undefined;
  const probe = async (signal: AbortSignal): Promise<string | undefined> => {
    const trying = new Client({ name: 'retrial', version: '1' });
    try {
      await unlessAborted(trying.connect(transportTo(server, terminal), { signal }), signal);
      const offered: Offered[] = [];
      let cursor: string | undefined;
      do {
        const page = await trying.listTools({ cursor }, { signal });
        offered.push(...page.tools);
        cursor = page.nextCursor;
      } while (cursor);
      tools.push(...offered.map((tool) => toolOf(tool, server, trying, terminal)));
      client = trying;
      return undefined;
    } catch (error) {
      await trying.close();
      if (error instanceof Fault) throw error;
      return messageOf(error);
    }
  };
  await awaitHealth(`The MCP server ${server.name}`, patience, probe, terminal.context.signal);
  return { tools, close: async () => client?.close() };
}

function transportTo(server: McpServer, { sandbox, task, workdir, context }: Terminal): Transport {
  if (server.transport === 'stdio') {
    const child = sandbox.attach(server.argv, { user: task.steps[0].agent.user, cwd: workdir });
    // The library's client would start the program on the worker. Its server's end speaks the same lines over any streams.
    const transport = new StdioServerTransport(
      child.stdout,
      child.stdin.on('error', () => undefined),
    );
    child.stderr.resume();
    child.once('close', () => transport.close());
    return transport;
  }
  const options = {
    fetch: sandbox.fetch.bind(sandbox),
    requestInit: { headers: filled(server.headers, context) },
  };
  const Remote = server.transport === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
  return new Remote(new URL(server.url), options);
}

function toolOf(
  { name, description = '', inputSchema }: Offered,
  server: McpServer,
  client: Client,
  { context }: Terminal,
): Tool {
  const timeout = toMs(commandTimeoutOf(context.variant));
  const { id: _, ...schema } = inputSchema;
  return defineTool({
    // Providers allow these characters, and a CLI adds a prefix of its own to the 64 that they allow.
    name: `${server.name}__${name}`.replace(/[^\w-]/g, '_').slice(-50),
    description,
    // The server checks its own input, so the schema is only shown.
    input: z.looseObject({}).meta(schema),
    changesState: true,
    isOutOfShellsReach: true,
    async run(input, signal) {
      const result = await client
        .callTool({ name, arguments: input }, CallToolResultSchema, { signal, timeout })
        .catch((error: unknown) => {
          signal.throwIfAborted();
          return { content: [{ type: 'text', text: messageOf(error) }], isError: true };
        });
      const { content, structuredContent, isError } = CallToolResultSchema.parse(result);
      const parts = content.map((part) => {
        if (part.type === 'text') return part.text;
        return part.type === 'resource' && 'text' in part.resource
          ? part.resource.text
          : `[${part.type} left out]`;
      });
      if (parts.length > content.filter(({ type }) => type === 'text' || type === 'resource').length) {
        const text =
          'An MCP server returned an image or another part that is not text, which the agent was not shown.';
        await context.journal.append({ type: 'note', text, caveat: true });
      }
      const output = new Output(32_000);
      output.add(Buffer.from(parts.join('\n') || JSON.stringify(structuredContent ?? '[no output]')));
      return { output: output.text(), isError, cutBytes: output.cutBytes || undefined };
    },
  });
}
