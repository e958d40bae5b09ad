#!/usr/bin/env node
import { CommanderError } from 'commander';
import { InputError, messageOf } from '../../domain/problems.js';
import { say } from './output.js';
import { buildProgram } from './program.js';

// `retrial export RUN | head` closes the pipe early, which is no failure.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error: NodeJS.ErrnoException) => {
    if (error.code !== 'EPIPE') throw error;
  });
}

try {
  await (await buildProgram()).parseAsync();
} catch (error) {
  if (error instanceof CommanderError) {
    process.exitCode = error.exitCode === 0 ? 0 : 2;
  } else {
    const { printable } = await import('../../domain/report/text.js');
    say(messageOf(error).split('\n').map(printable).join('\n'));
    if (process.env.RETRIAL_DEBUG) console.error(error);
    process.exitCode = error instanceof InputError ? 2 : 1;
  }
}
