/** Environment variables. They are passed in, so that nothing here reads the process's own. */
export type Env = Readonly<Record<string, string | undefined>>;
