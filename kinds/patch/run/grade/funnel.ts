/** How far an agent got with each file and function that the reference changes, and so why it failed. */
import {
  type EventOf,
  eventsOf,
  type Sighting,
  survivingEvents,
  type TraceEvent,
} from '../../../../domain/trace/events.js';
import type { FileChange, Place } from '../../schema/change-map.js';
import type { FailureCause, FunnelEntry, FunnelStep, PatchFindings } from '../../schema/findings.js';

type ToolResult = EventOf<'tool_result'>;

/** Files that the reference creates are left out: there was nothing to find. */
export function funnelOf(
  reference: readonly FileChange[],
  agent: readonly FileChange[],
  trace: readonly TraceEvent[],
): FunnelEntry[] {
  const events = survivingEvents(trace);
  const isTraced = events.some(({ type }) => type === 'model_call' || type === 'tool_result');
  const results = eventsOf(events, 'tool_result');
  const furthest = (changed: boolean, read: boolean, surfaced: boolean): FunnelStep => {
    if (changed) return 'changed';
    if (!isTraced) return 'untraced';
    return read ? 'read' : surfaced ? 'surfaced' : 'unseen';
  };
  return reference.flatMap((file) => {
    if (file.diff.oldPath === undefined) return [];
    const { path, places } = file;
    const theirs = agent.find((change) => change.path === path);
    const about = results.filter(
      (result) => surfacesFile(result, path) || namesInInput(result, path) || showsByGlob(result, file),
    );
    const wasRead = (place: Place) => about.some((result) => readsPlace(result, file, place));
    const opened = about.some(
      (result) =>
        showsFile(result, file) || result.seen?.some((sight) => sight.path === path && isPassage(sight)),
    );
    const functions = places.flatMap((place) => {
      const symbol = place.definition?.name;
      if (symbol === undefined) return [];
      const changed = theirs?.places.some(({ definition }) => definition?.name === symbol) ?? false;
      const surfaced = about.some((result) => surfacesPlace(result, path, place));
      return [{ path, symbol, step: furthest(changed, wasRead(place), surfaced) }];
    });
    // Where the reference changes no function in a file, the file counts as read only if the lines to change were
    // shown.
    const standsForLines = functions.length === 0 && places.some(({ lines }) => lines.length > 0);
    const fileRead = places.some(wasRead) || (opened && !standsForLines);
    return [{ path, step: furthest(theirs !== undefined, fileRead, about.length > 0) }, ...functions];
  });
}

/** Shells and outside agents' own tools do not say what they showed, so there the text has to tell. */
function surfacesFile({ seen, input, output }: ToolResult, path: string): boolean {
  if (seen) return seen.some((sight) => sight.path === path);
  const name = path.slice(path.lastIndexOf('/') + 1);
  if (!output.includes(name)) return false;
  const listed = pathsIn(output);
  const listsFolder = pathsIn(JSON.stringify(input ?? '')).some((folder) =>
    isPath(`${folder}/${name}`, path),
  );
  return listed.some((each) => isPath(each, path)) || (listsFolder && listed.includes(name));
}

/** A command may name a file from a folder that it has gone into. */
function namesInInput({ seen, input, isError, output }: ToolResult, path: string): boolean {
  if (seen || (isError && output.split('\n').length <= 3)) return false;
  return pathsIn(JSON.stringify(input ?? '')).some((each) => isPath(each, path) || path.endsWith(`/${each}`));
}

/** `cat pod/*.py` shows a file and never names it. */
function showsByGlob(result: ToolResult, file: FileChange): boolean {
  const globbed = /\*(\.\w+)/g;
  const endings = [...JSON.stringify(result.input ?? '').matchAll(globbed)].map((match) => match[1] ?? '');
  return endings.some((ending) => file.path.endsWith(ending)) && showsFile(result, file);
}

function pathsIn(text: string): string[] {
  return (text.match(/[\p{L}\p{N}_./@+-]+/gu) ?? []).map((word) => word.replace(/^\.\/|[./]$/g, ''));
}

/** As it is, or under the workspace's absolute path. */
function isPath(word: string, path: string): boolean {
  return word === path || (word.startsWith('/') && word.endsWith(`/${path}`));
}

function surfacesPlace({ seen, output }: ToolResult, path: string, { definition }: Place): boolean {
  if (!definition) return false;
  const { name, startLine, endLine } = definition;
  if (!seen) return output.includes(name.slice(name.lastIndexOf('.') + 1));
  return seen.some(
    ({ path: at, lines }) => at === path && lines && lines[0] <= endLine && lines[1] >= startLine,
  );
}

/** Read means that a line to change was shown among its neighbours: in a file, or in a chunk that a search gave. */
function readsPlace({ seen, output }: ToolResult, { path, baseLines }: FileChange, place: Place): boolean {
  const edits = place.lines.map((line) => Math.max(line, 1));
  if (!seen) return edits.some((line) => showsMost(output, baseLines.slice(Math.max(line - 4, 0), line + 3)));
  return seen.some((sight) => {
    const [first, last] = sight.lines ?? [1, Number.POSITIVE_INFINITY];
    return sight.path === path && isPassage(sight) && edits.some((line) => first <= line && line <= last);
  });
}

/** Part of a file or a search's chunk, as opposed to a name or one matching line. */
function isPassage({ how, lines }: Sighting): boolean {
  return how === 'read' || (lines !== undefined && lines[1] > lines[0]);
}

function showsFile({ seen, output }: ToolResult, { baseLines }: FileChange): boolean {
  if (seen) return false;
  const stretches = Array.from({ length: Math.ceil(baseLines.length / 10) }, (_, at) => at * 10);
  return stretches.some((start) => showsMost(output, baseLines.slice(start, start + 10)));
}

function showsMost(output: string, lines: string[]): boolean {
  const telling = lines.map((line) => line.trim()).filter((line) => line.length >= 8);
  return telling.filter((line) => output.includes(line)).length > telling.length * 0.6;
}

/**
 * Scope: it changed some of the right places and stopped. Retrieval: it read none of them.
 * Reasoning: it read the right code and left it alone, or changed all of it wrongly.
 */
export function causeOf(funnel: readonly FunnelEntry[]): FailureCause | undefined {
  const hasFunctions = new Set(funnel.filter(({ symbol }) => symbol !== undefined).map(({ path }) => path));
  const steps = funnel
    .filter(({ path, symbol }) => symbol !== undefined || !hasFunctions.has(path))
    .map(({ step }) => step);
  if (steps.includes('changed')) return steps.every((step) => step === 'changed') ? 'reasoning' : 'scope';
  if (steps.length === 0 || steps.includes('untraced')) return undefined;
  return steps.includes('read') ? 'reasoning' : 'retrieval';
}

/** For an agent that had an index. One with tools of its own cannot always be made to search first. */
export function searchHabit(trace: readonly TraceEvent[]): PatchFindings['flags'] {
  const results = eventsOf(survivingEvents(trace), 'tool_result');
  const first = results.find(({ isError }) => !isError);
  if (!first || first.name.endsWith('search_code')) return [];
  return [{ flag: 'skipped_search', detail: `Used ${first.name} before any search.` }];
}
