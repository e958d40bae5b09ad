import type { Entry, FieldPath } from '../../../adapters/suite-files/case-reader.js';

const plain = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const commaGroups = /^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/;
const decimalComma = /^[+-]?(\d+|[1-9]\d{0,2}(\.\d{3})+),\d+(e[+-]?\d+)?$|^[+-]?[1-9]\d{0,2}(\.\d{3}){2,}$/i;
const couldBeDotGroups = /^[+-]?[1-9]\d{0,2}\.\d{3}$/;
const fix = 'Write plain digits with a decimal point, as in 1234.5';

/** Reads expected numbers as spreadsheets write them. One that can be read in two ways is refused. */
export class NumberReader {
  readonly #filesWithDecimalCommas = new Set<string>();
  readonly #doubtful: { entry: Entry; field: FieldPath; text: string }[] = [];

  read(written: string | number, entry: Entry, field: FieldPath): number {
    if (typeof written === 'number') return written;
    const text = written
      .replace(/[\p{Sc}'’]|(?<=\d)\s(?=\d{3}\b)/gu, '')
      .trim()
      .replace('−', '-');
    if (couldBeDotGroups.test(text)) this.#doubtful.push({ entry, field, text });
    if (plain.test(text) && Number.isFinite(Number(text))) return Number(text);
    const [isGrouped, isDecimal] = [commaGroups.test(text), decimalComma.test(text)];
    if (isGrouped && !isDecimal) return Number(text.replaceAll(',', ''));
    if (isDecimal && !isGrouped) {
      this.#filesWithDecimalCommas.add(entry.file);
      return Number(text.replaceAll('.', '').replace(',', '.'));
    }
    entry.problem(field, isGrouped ? twoWays(text, ',') : `"${written}" is not a number`, fix);
    return 0;
  }

  /** 1.234 is plain, unless its file also has numbers such as 3,5. */
  finish(): void {
    for (const { entry, field, text } of this.#doubtful) {
      if (this.#filesWithDecimalCommas.has(entry.file)) entry.problem(field, twoWays(text, '.'), fix);
    }
  }
}

function twoWays(text: string, mark: string): string {
  return `"${text}" may mean ${text.replace(mark, '')} or ${text.replace(mark, '.')}`;
}
