import { describe } from 'vitest';
import { lacksPrograms } from '../../support/programs.js';
import { sandboxContract } from './contract.js';

describe.skipIf(lacksPrograms('bwrap'))('bubblewrap', () => {
  describe('on an overlay', () => sandboxContract({ setting: 'bubblewrap', confines: true }));
  describe('on a copy', () =>
    sandboxContract({ setting: 'bubblewrap', options: { copy: true }, confines: true }));
});

describe('none', () => sandboxContract({ setting: 'none', confines: false }));
