/** Files that a job leaves for later jobs, such as installed dependencies. The least recently used go first. */
export class BuildCache {
  #entries = new Map();
  #capacity;

  constructor(capacity = 100) {
    this.#capacity = capacity;
  }

  save(key, files) {
    this.#entries.delete(key);
    this.#entries.set(key, files);
    if (this.#entries.size > this.#capacity) this.#entries.delete(this.#entries.keys().next().value);
  }

  restore(key) {
    const files = this.#entries.get(key);
    if (files) this.save(key, files);
    return files;
  }

  /** Returns how many entries were removed. */
  purge(prefix) {
    const stale = [...this.#entries.keys()].filter((key) => key.startsWith(prefix));
    for (const key of stale) this.#entries.delete(key);
    return stale.length;
  }
}
