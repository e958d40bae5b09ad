export const bash = (code) => `#!/usr/bin/env bash\n${code}\n`;

/** The files of a task in tasks/. `setup`, `verifier`, `cleanup` and `solution` are given as their code. */
export function task(
  name,
  { setup, verifier, cleanup, solution, prompt = name, ...fields }: Record<string, unknown> = {},
) {
  const scripts = Object.entries({ setup, verifier, cleanup, solution }).filter(
    ([, code]) => code !== undefined,
  );
  const named = Object.fromEntries(scripts.map(([role]) => [role, `${role}.sh`]));
  return {
    [`tasks/${name}/task.yaml`]: { script: [{ prompt }], ...named, ...fields },
    ...Object.fromEntries(scripts.map(([role, code]) => [`tasks/${name}/${role}.sh`, bash(code)])),
  };
}
