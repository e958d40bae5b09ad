import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import type { Exchange } from './server.js';

export interface ServedTools {
  list: { name: string; description: string; inputSchema: object }[];
  call(name: string, input: unknown): Promise<{ output: string; isError: boolean }>;
}

/** Answers one request of MCP's streamable HTTP. It keeps no session and never speaks first. */
export async function serveMcp({ request, response, json }: Exchange, tools: ServedTools): Promise<void> {
  if (request.method !== 'POST') return void response.writeHead(405, { allow: 'POST' }).end();
  const message = await json();
  const server = new Server({ name: 'retrial', version: '1' }, { capabilities: { tools: {} } });
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: tools.list }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }) => {
    const { output, isError } = await tools.call(params.name, params.arguments ?? {});
    return { content: [{ type: 'text', text: output }], isError };
  });
  const transport = new StreamableHTTPServerTransport({
    sessionIdGenerator: undefined,
    enableJsonResponse: true,
  });
  response.once('close', () => void server.close());
  await server.connect(transport);
  await transport.handleRequest(request, response, message);
}
