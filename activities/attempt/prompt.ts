import { readFile } from 'node:fs/promises';
import { Fault } from '../../domain/orchestration/faults.js';
import { promptInForce, stepEvents } from '../../domain/trace/events.js';
import type { AttemptContext } from '../context.js';
import type { AgentContext } from './agents/agent.js';
import type { Environment } from './environment.js';

type Prompt = AgentContext['prompt'];

const placeholder = /\{\{\s*task\s*\}\}/g;

/** The prompt as the journal has it, so that a resumed try goes on with the very words it began with. */
export async function journalPrompt(environment: Environment, context: AttemptContext): Promise<Prompt> {
  const { journal, start } = context;
  const { system, task } = await composePrompt(environment, context);
  const recorded = async (role: 'system' | 'user', text: string) => {
    const earlier = promptInForce(stepEvents(journal.events), role);
    const replaces = earlier?.kept && start?.newPrompts && earlier.text !== text;
    if (earlier && !replaces) return earlier.text;
    return (await journal.append({ type: 'prompt', role, text, replaces })).text;
  };
  return {
    system: await recorded('system', system),
    task: await recorded('user', start?.hint ? `${task.trimEnd()}\n\n${start.hint}` : task),
  };
}

async function composePrompt(
  environment: Environment,
  { variant, services }: AttemptContext,
): Promise<Prompt> {
  const read = async (path: string) => {
    const blob = variant.files[path];
    if (!blob) throw new Fault('permanent', `${path} was not frozen with the variant ${variant.id}`);
    return (await services.blobs.text(blob)).replaceAll('\r\n', '\n');
  };
  const { prompts = {}, instructions, skills = [], protocol } = variant;
  const system = [
    prompts.system ? await read(prompts.system) : environment.system,
    protocol === 'text' && (await readFile(new URL('text-protocol.txt', import.meta.url), 'utf8')),
    instructions,
    ...(await Promise.all(skills.map(read))).map((skill) => `<skill>\n${skill.trim()}\n</skill>`),
  ];
  return {
    system: system.flatMap((part) => (part ? [part.trim()] : [])).join('\n\n'),
    task: prompts.task ? fillTask(await read(prompts.task), environment.task) : environment.task,
  };
}

/** A template with no {{task}} is followed by it: an agent that is never told its case cannot be graded on it. */
function fillTask(template: string, task: string): string {
  return template.match(placeholder)
    ? template.replace(placeholder, () => task)
    : `${template.trim()}\n\n${task}`;
}
