export interface Layout {
  isMatrix: boolean;
  iterations: number;
  models: number;
}

export interface Slot {
  task: string;
  agent: string;
  model: string;
  iteration: number;
}

export function folderName(id: string): string {
  return id
    .replace(/[/\\:]/g, '-')
    .replaceAll(' ', '_')
    .replace(/^\.+$/, '_');
}

/** An attempt's folder below the output folder. k8s-ai-bench lets one model overwrite another; here each has its own. */
export function outputFolder({ isMatrix, iterations, models }: Layout, slot: Slot): string {
  return [
    isMatrix || iterations > 1 ? `iteration-${slot.iteration}` : '',
    slot.task,
    isMatrix ? folderName(slot.agent) : '',
    isMatrix || models > 1 ? folderName(slot.model) : '',
    isMatrix ? 'task-skills' : '',
  ]
    .filter(Boolean)
    .join('/');
}
