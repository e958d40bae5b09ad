import { runTool } from '../../../../activities/attempt/call-tool.js';
import { sourceTools } from '../../../../kinds/triage/run/tools.js';
import { sources } from '../../../../kinds/triage/schema/sources.js';

/** One source's settings, with the defaults that a suite would give them. */
export const settingOf = (name, written) => sources.parse({ [name]: written })[name];

/** Calls the agent's tools over some sources. Rate limits are noted in `waits`, not sat out. */
export function toolsOver(opened, asOf?) {
  const waits = [];
  const viewpoint = { asOf: asOf && Date.parse(asOf), wait: async (ms) => void waits.push(ms) };
  const tools = sourceTools(opened, viewpoint);
  const { signal } = new AbortController();
  const call = (name, input) => runTool(tools, { id: 'test', name, input }, signal);
  return { call, waits, asking: { ...viewpoint, signal } };
}
