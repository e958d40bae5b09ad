/** Stock one-line repairs, as in template-based program repair. None knows any case. */
import { lineAt, type Place } from './clues.js';

interface Repair {
  name: string;
  /** What an issue says when this repair is worth a try. */
  symptom: RegExp;
  files: RegExp;
  /** The line repaired, or as it was if the repair does not fit it. */
  apply(line: string, issue: string): string;
}

const javascript = /\.[cm]?[jt]sx?$/;

const repairs: Repair[] = [
  {
    name: 'guard against dividing by zero',
    symptom: /\bNaN\b|\bInfinity\b|divi\w+ by zero/,
    files: javascript,
    apply: (line) =>
      line.replace(/^(\s*)return .* \/ ([A-Za-z_][\w.]*)(?![\w.(]).*/, '$1if ($2 === 0) return 0;\n$&'),
  },
  {
    name: 'keep a value that is falsy but given',
    symptom: /^(?=.*\b(?:0|zero|false)\b)(?=.*\b(?:ignored|default))/is,
    files: javascript,
    apply: (line) => line.replace(/([=:] [\w.]+) \|\| ([\w.'"]+[;,]?)$/, '$1 ?? $2'),
  },
  {
    name: 'tolerate a missing object',
    symptom: /\(reading '\w+'\)/,
    files: javascript,
    apply: (line, issue) =>
      line.replace(
        new RegExp(String.raw`(?<!\?)\.${/\(reading '(\w+)'\)/.exec(issue)?.[1]}\b(?! =[^=])`),
        '?$&',
      ),
  },
  {
    name: 'move a boundary by one',
    symptom: /off.by.one|one too (?:many|few)|\bexactly \d|\bboundary\b|\binclusive\b/i,
    files: /./,
    apply: (line) => line.replace(/ ([<>])(=?) /, (_, sign, equal) => ` ${sign}${equal ? '' : '='} `),
  },
];

export interface Proposal {
  place: Place;
  name: string;
  replacement: string;
}

/** How many of the likeliest lines a repair is tried on. */
const reach = 10;

/** The first repair that fits both the issue and a likely line. With none, the likeliest line is marked. */
export function propose(issue: string, places: Place[]): Proposal | undefined {
  const indicated = repairs.filter(({ symptom }) => symptom.test(issue));
  for (const place of places.slice(0, reach)) {
    for (const { name, apply } of indicated.filter(({ files }) => files.test(place.excerpt.path))) {
      const replacement = apply(lineAt(place), issue);
      if (replacement !== lineAt(place)) return { place, name, replacement };
    }
  }
  return places[0] && marked(places[0]);
}

function marked(place: Place): Proposal {
  const comment = /\.(?:py|rb|sh)$/.test(place.excerpt.path) ? '#' : '//';
  const replacement = lineAt(place).replace(/^\s*/, `$&${comment} FIXME: the issue's words point here.\n$&`);
  return { place, name: 'mark the likeliest line, since no stock repair fits', replacement };
}
