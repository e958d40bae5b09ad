/** The order in which to start jobs of known lengths on a number of slots, so that the last ends soonest. */

interface Job<T> {
  item: T;
  ms: number;
}

interface Slot<T> {
  jobs: Job<T>[];
  ms: number;
}

/** With more jobs than this for each slot, or in all, evening out the slots gains too little to be worth its time. */
const mostEvenedOut = { forEachSlot: 16, inAll: 2000 };

/**
 * Longest first, which can leave slots idle for as long as the shortest job takes. So the jobs are dealt to the slots
 * in that order, swapped until the slots are even, and started when their slots would reach them. Where the lengths
 * turn out wrong, this does as well as longest first.
 */
export function quickestOrder<T>(items: T[], msOf: (item: T) => number, slotCount: number): T[] {
  const jobs = items.map((item) => ({ item, ms: msOf(item) })).sort((a, b) => b.ms - a.ms);
  const most = Math.min(mostEvenedOut.forEachSlot * slotCount, mostEvenedOut.inAll);
  if (jobs.length <= slotCount || jobs.length > most) return jobs.map(({ item }) => item);

  const slots: Slot<T>[] = Array.from({ length: slotCount }, () => ({ jobs: [], ms: 0 }));
  for (const job of jobs) {
    const emptiest = slots.reduce((least, slot) => (slot.ms < least.ms ? slot : least));
    emptiest.jobs.push(job);
    emptiest.ms += job.ms;
  }
  for (let swaps = 0; swaps < jobs.length && shortenFullest(slots); swaps++);

  const places = new Map(jobs.map((job, place) => [job, place]));
  const longestFirst = (a: Job<T>, b: Job<T>) => (places.get(a) ?? 0) - (places.get(b) ?? 0);
  const starts = slots.flatMap((slot) => {
    let endsAt = 0;
    return slot.jobs.sort(longestFirst).map((job) => {
      const at = endsAt;
      endsAt += job.ms;
      return { job, at };
    });
  });
  return starts.sort((a, b) => a.at - b.at || longestFirst(a.job, b.job)).map(({ job }) => job.item);
}

/** Makes the swap with another slot that shortens the fullest one most. False where none gains a millisecond. */
function shortenFullest<T>(slots: Slot<T>[]): boolean {
  const fullest = slots.reduce((most, slot) => (slot.ms > most.ms ? slot : most));
  let best: { gain: number; other: Slot<T>; given: Job<T>; taken: Job<T> } | undefined;
  for (const other of slots) {
    for (const given of fullest.jobs) {
      for (const taken of other.jobs) {
        const moved = given.ms - taken.ms;
        const gain = Math.min(moved, fullest.ms - other.ms - moved);
        if (gain > (best?.gain ?? 1)) best = { gain, other, given, taken };
      }
    }
  }
  if (!best) return false;
  replace(fullest, best.given, best.taken);
  replace(best.other, best.taken, best.given);
  return true;
}

function replace<T>(slot: Slot<T>, leaving: Job<T>, coming: Job<T>): void {
  slot.jobs[slot.jobs.indexOf(leaving)] = coming;
  slot.ms += coming.ms - leaving.ms;
}
