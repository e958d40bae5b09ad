import type { StepContext } from '../../../../activities/context.js';
import { sha256 } from '../../../../adapters/store/keys.js';
import { allContainers, type HarborTask } from '../../schema/harbor.js';
import { prepareServices } from './images.js';

export { openHarbor } from './environment.js';
export { gradeHarbor } from './rewards.js';

/** The same for tasks that need the same images. */
export function imagesKey(task: HarborTask): string {
  const images = allContainers(task).flatMap(({ services }) => services.map(({ image }) => image));
  return `images:${sha256(JSON.stringify(images))}`;
}

/** A failed build is so met once, and not by each attempt. Another worker builds the images again when it needs them. */
export async function prepareImages(task: HarborTask, context: StepContext): Promise<void> {
  for (const containers of allContainers(task)) await prepareServices(task, containers, context);
}
