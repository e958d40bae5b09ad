import type { OpsCase } from '../schema/case.js';

/** With no skill and no CLI, it is the task's own words and nothing else. */
export function taskPrompt({ steps, skills, clis }: OpsCase): string {
  const asked = steps.map(({ prompt }) => prompt).join('\n');
  const offered = [
    ...skills.map(({ name, text }) => `<skill name=${JSON.stringify(name)}>\n${text.trim()}\n</skill>`),
    ...(clis.length > 0 ? [['Available CLI tools:', ...clis.map(({ name }) => `- ${name}`)].join('\n')] : []),
  ];
  return offered.length > 0 ? [...offered, `Task:\n${asked}`].join('\n\n') : asked;
}
