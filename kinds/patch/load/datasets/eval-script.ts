/** The `eval_script` column of SWE-bench's later releases: the bash that its harness runs after a patch. */

const startMark = '>>>>> Start Test Output';
const endMark = '>>>>> End Test Output';

const hiddenTestsHeredoc = /^git apply [^\n]*<<-? ?'?(\w+)'?\n.*?^\1$/gms;

/** The steps to leave out. Each must be a whole line, so that no other step goes with it. */
const doneAnotherWay = [
  /^(?:#!.*|set -[a-z]+ pipefail)?$/,
  // The workspace has the hidden tests already, and has neither the image's history nor a need for its submodules.
  /^git (?:-c \S+ )?(?:config|status|show|diff|checkout|submodule)\b[^;&|]*$/,
  // Making a locale takes root. Any UTF-8 locale will do, and the environment names one that needs no making.
  /^(?:sed -i \S+ \S+ \/etc\/locale\.gen && )?locale-gen$/,
  /^export (?:LANG|LANGUAGE|LC_ALL)=en_US\S*$/,
  // Installing the project itself. The workspace stands where it was installed from.
  /^python -m pip install(?: -[\w-]+)* ["']?\.(?:\[[\w,]+\])?["']?(?: -[\w-]+)*$/,
  /^python setup\.py install$/,
];

/** What prepares the tests, and what runs them. Undefined for a script that does not mark where its tests are. */
export function stepsOf(script: string): Record<'prepare' | 'run', string[]> | undefined {
  const lines = script.replace(hiddenTestsHeredoc, '').split('\n');
  const start = lines.findIndex((line) => line.includes(startMark));
  const end = lines.findIndex((line) => line.includes(endMark));
  if (start < 0 || end < start) return undefined;
  return {
    prepare: lines.slice(0, start).filter((line) => !doneAnotherWay.some((step) => step.test(line.trim()))),
    run: lines.slice(start + 1, end),
  };
}
