// A promptfoo provider that calls the model, and answers its tool calls, until it has an answer.
export default class Agent {
  constructor({ config }) {
    this.config = config;
  }

  id() {
    return 'agent';
  }

  async callApi(prompt, { getCache }) {
    const cache = this.config.cache && (await getCache());
    const messages = [{ role: 'user', content: prompt }];
    for (;;) {
      const body = JSON.stringify({ model: 'scripted', messages });
      const message = (cache && (await cache.get(body))) || (await this.#ask(body));
      if (cache) await cache.set(body, message);
      if (!message.tool_calls?.length) return { output: message.content };
      messages.push(message, { role: 'tool', tool_call_id: message.tool_calls[0].id, content: 'No lines.' });
    }
  }

  async #ask(body) {
    const reply = await fetch(`${this.config.baseUrl}/chat/completions`, { method: 'POST', body });
    return (await reply.json()).choices[0].message;
  }
}
