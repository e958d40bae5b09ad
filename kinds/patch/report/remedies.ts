import type { Remedies } from '../../../domain/explain/remedy.js';

/** Both come from the funnel, which lists what the reference changes in the code that was already there. */
export const patchRemedies: Remedies = {
  of({ failures: [first] }) {
    const funnel = first?.findings?.kind === 'patch' ? first.findings.funnel : [];
    const paths = [...new Set(funnel.map(({ path }) => path))];
    const withSymbols = (path: string) => {
      const symbols = funnel.flatMap((entry) => (entry.path === path ? (entry.symbol ?? []) : []));
      return symbols.length > 0 ? `${path}: ${symbols.join(', ')}` : path;
    };
    const hint = (places: string[]) =>
      ['The fix belongs in:', ...places.map((place) => `- ${place}`)].join('\n');
    const files = { id: 'files', title: 'Name the files', ceiling: true, hint: hint(paths) };
    const functions = {
      id: 'functions',
      title: 'Name the functions',
      ceiling: true,
      hint: hint(paths.map(withSymbols)),
    };
    return paths.length === 0 ? [] : functions.hint === files.hint ? [files] : [files, functions];
  },
};
