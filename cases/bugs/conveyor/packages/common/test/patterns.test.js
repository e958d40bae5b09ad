import assert from 'node:assert/strict';
import { test } from 'node:test';
import { matchesWildcard } from '#common/patterns.js';

test('a star stands for any text', () => {
  assert.ok(matchesWildcard('release/2.3', 'release/*'));
});

test('a dot stands for itself', () => {
  assert.ok(!matchesWildcard('v2x3', 'v2.3'));
});
