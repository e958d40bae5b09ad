import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { glob } from 'tinyglobby';
import type { z } from 'zod';
import type { Entry } from '../../../adapters/suite-files/case-reader.js';
import { scanFile } from '../../../adapters/suite-files/entry.js';
import { ProblemList } from '../../../adapters/suite-files/problem-list.js';
import { groupBy } from '../../../domain/report/group.js';
import { type Thread, writtenThread } from '../schema/threads.js';
import { readRecords } from './read-records.js';
import { type SlackMessage, slackMessage, slackThreads, slackUser } from './slack.js';

const field = ['threads', 'path'];

/** The threads of a Slack export's folder or of a JSONL file, oldest first. */
export async function readThreads(path: string, suite: Entry): Promise<Thread[]> {
  if (/\.zip$/i.test(path)) {
    suite.problem(field, `${path} is an archive`, 'Unzip it, and name the folder');
    return [];
  }
  const place = suite.resolve(path);
  const days = statSync(place, { throwIfNoEntry: false })?.isDirectory()
    ? await glob('**/[0-9][0-9][0-9][0-9]-[0-9][0-9]-[0-9][0-9].json', { cwd: place })
    : undefined;
  const threads = days
    ? await readSlack(path, days, suite)
    : await readRecords(field, path, writtenThread, suite);
  if (threads?.length === 0 && !(await anyUnparsed(days?.map((day) => join(place, day)) ?? [place]))) {
    const fix = 'It takes a Slack export, with CHANNEL/YYYY-MM-DD.json, or a JSONL file of { id, messages }';
    suite.problem(field, `${path} holds no threads`, fix);
  }
  return (threads ?? []).sort((a, b) => a.messages[0].at.localeCompare(b.messages[0].at));
}

/** Such a file has been refused line by line, which says why it gave no threads. */
async function anyUnparsed(files: string[]): Promise<boolean> {
  for (const file of files) if ((await scanFile(file, new ProblemList())).faults.length > 0) return true;
  return false;
}

/** Undefined if any message is wrong, having recorded why. */
async function readSlack(path: string, days: string[], suite: Entry): Promise<Thread[] | undefined> {
  const folder = suite.resolve(path);
  let isSound = true;
  async function read<T>(file: string, schema: z.ZodType<T>): Promise<T[]> {
    const entries = await suite.readEntries(field, join(path, file));
    const records = (entries ?? []).flatMap((entry) => entry.parse(schema) ?? []);
    isSound &&= records.length === entries?.length;
    return records;
  }
  const users = existsSync(join(folder, 'users.json')) ? await read('users.json', slackUser) : [];
  const names = new Map(users.map(({ id, name, real_name }) => [id, real_name || name || id]));
  const threads: Thread[][] = [];
  for (const [channel, files] of groupBy(days.sort(), (day) => basename(dirname(join(folder, day))))) {
    const messages: SlackMessage[][] = [];
    for (const file of files) messages.push(await read(file, slackMessage));
    threads.push(slackThreads(channel, messages.flat(), names));
  }
  return isSound ? threads.flat() : undefined;
}
