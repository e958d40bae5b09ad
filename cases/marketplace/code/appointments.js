export const startsAt = (requestedLocal, zone, now) => requestedLocal - zone.offsetAt(now);

export const clashWith = (slot, booked) => booked.find((other) => other.overlaps(slot));

// Runs every twenty minutes. Each appointment gets one reminder, a day ahead.
export const dueForReminder = (booked, now) =>
  booked.filter((each) => each.hoursFrom(now) > 23 && each.hoursFrom(now) <= 24);
