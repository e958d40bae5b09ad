import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { glob } from 'tinyglobby';
import type { z } from 'zod';
import { groupBy } from '../../../domain/report/group.js';
import { type SlackMessage, slackMessage, slackThreads, slackUser } from '../../../domain/triage/slack.js';
import { type Thread, writtenThread } from '../../../domain/triage/threads.js';
import type { Entry } from '../case-reader.js';
import { readRecords } from './read-records.js';

const field = ['threads', 'path'];

/** The threads of a Slack export's folder or of a JSONL file, oldest first. */
export async function readThreads(path: string, suite: Entry): Promise<Thread[]> {
  if (/\.zip$/i.test(path)) {
    suite.problem(field, `${path} is an archive`, 'Unzip it, and name the folder');
    return [];
  }
  const isFolder = statSync(suite.resolve(path), { throwIfNoEntry: false })?.isDirectory();
  const threads = isFolder
    ? await readSlack(path, suite)
    : await readRecords(field, path, writtenThread, suite);
  if (threads?.length === 0) {
    const fix = 'It takes a Slack export, with CHANNEL/YYYY-MM-DD.json, or a JSONL file of { id, messages }';
    suite.problem(field, `${path} holds no threads`, fix);
  }
  return (threads ?? []).sort((a, b) => a.messages[0].at.localeCompare(b.messages[0].at));
}

async function readSlack(path: string, suite: Entry): Promise<Thread[]> {
  const folder = suite.resolve(path);
  const read = async <T>(file: string, schema: z.ZodType<T>) =>
    ((await suite.readEntries(field, join(path, file))) ?? []).flatMap((entry) => entry.parse(schema) ?? []);
  const days = await glob('**/[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9].json', { cwd: folder });
  const users = existsSync(join(folder, 'users.json')) ? await read('users.json', slackUser) : [];
  const names = new Map(users.map(({ id, name, real_name }) => [id, real_name || name || id]));
  const threads: Thread[][] = [];
  for (const [channel, files] of groupBy(days.sort(), (day) => basename(dirname(join(folder, day))))) {
    const messages: SlackMessage[][] = [];
    for (const file of files) messages.push(await read(file, slackMessage));
    threads.push(slackThreads(channel, messages.flat(), names));
  }
  return threads.flat();
}
