/** An agent in Node. `ask(body, path, headers)` posts to the gateway, and `mcp(method, params)` to its tools. */
export const nodeAgent = (source) => ({
  command: [
    'node',
    '--input-type=module',
    '-e',
    `const { env } = process;
    const origin = new URL(env.OPENAI_BASE_URL ?? env.ANTHROPIC_BASE_URL ?? env.GEMINI_BASE_URL ?? env.RETRIAL_MCP_URL).origin;
    const key = env.OPENAI_API_KEY ?? env.ANTHROPIC_API_KEY ?? env.GEMINI_API_KEY ?? env.RETRIAL_MCP_TOKEN;
    const hello = { model: 'scripted', messages: [{ role: 'user', content: 'Hello' }] };
    const ask = (body = hello, path = '/v1/chat/completions', headers = {}) =>
      fetch(origin + path, {
        method: 'POST',
        headers: { authorization: 'Bearer ' + key, 'content-type': 'application/json', ...headers },
        body: typeof body === 'string' ? body : JSON.stringify(body),
      });
    const mcp = async (method, params) => {
      const accept = 'application/json, text/event-stream';
      return (await (await ask({ jsonrpc: '2.0', id: 1, method, params }, '/mcp', { accept })).json()).result;
    };
    const say = (value) => console.log(JSON.stringify(value));
    ${source}`,
  ],
});
