import { Fault } from '../orchestration/faults.js';

/** What a script can only wait for or do where pods run and volumes are made. */
const signs = [
  /condition[= ]['"]?(ready|available|complete|initialized|containersready|podscheduled)\b/i,
  /\brollout\s+status\b/,
  /\bkubectl\b.*\s(exec|logs|attach|port-forward|cp|top)\s/,
  /\b(ready|available)Replicas\b|\bcontainerStatuses\b|\b(podIP|volumeName)\b/,
  /[="' ](Running|Succeeded|Bound)["']|=(Running|Succeeded|Bound)\b/,
];

/** k8s-ai-bench's tasks do not say whether they need a node, but their scripts show it. */
export function showsNeedOfNode(script: string): boolean {
  const code = script.replace(/^\s*(#|echo\b[^|$]*$).*/gm, '');
  return signs.some((sign) => sign.test(code));
}

export function needsNode(why: string): Fault {
  const fix = 'Use a cluster with a node or, if the task runs no pod, put "node: false" in its task.yaml.';
  return new Fault('permanent', `This task needs a node and the cluster has none: ${why}. ${fix}`);
}
