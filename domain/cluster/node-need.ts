import { Fault } from '../orchestration/faults.js';

/** What a script can only wait for or do where pods run and volumes are made. */
const signs = [
  /condition[= ]['"]?(ready|available|complete|initialized|containersready|podscheduled)\b/i,
  /\brollout\s+status\b/,
  /\b(kubectl|k|kc|oc)\b.*\s(exec|logs|attach|port-forward|cp|top)\s/i,
  /\b(ready|available)Replicas\b|\bcontainerStatuses\b|\b(podIP|volumeName)\b/,
  /\b(Running|Succeeded|Bound)\b/,
  /\b(get|describe|wait)\b.*\s(ep|endpoints?|endpointslices?)\b/,
];

/** Comments, and messages that run no command and feed no pipe. */
const prose = /^\s*#.*|\b(echo|printf|Write-(Host|Output))\s((?!\$\()[^|;&`\n])*(?=$|[;&])/gm;

/** k8s-ai-bench's tasks do not say whether they need a node, but their scripts show it. */
export function showsNeedOfNode(script: string): boolean {
  const code = script.replace(prose, '');
  return signs.some((sign) => sign.test(code));
}

export function needsNode(why: string): Fault {
  const fix = 'Use a cluster with a node or, if the task runs no pod, put "node: false" in its task.yaml.';
  return new Fault('permanent', `This task needs a node and the cluster has none: ${why}. ${fix}`);
}
