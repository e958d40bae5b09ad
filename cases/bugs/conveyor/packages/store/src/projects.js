import { conflict, notFound } from '#common/errors.js';

export class ProjectStore {
  #projects = new Map();

  create({ name, env = {}, secrets = {}, webhook = null, protectedBranches = [] }) {
    if (this.#projects.has(name)) throw conflict(`project ${name} already exists`);
    const project = { name, env, secrets, webhook, protectedBranches };
    this.#projects.set(name, project);
    return project;
  }

  get(name) {
    const project = this.#projects.get(name);
    if (!project) throw notFound(`project ${name}`);
    return project;
  }
}
