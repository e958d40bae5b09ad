import { expect, test } from 'vitest';
import { outline } from '../../../adapters/search/outline.js';

const samples: [path: string, text: string, expected: string[]][] = [
  [
    'a.go',
    'package a\ntype Pool[T any] struct {\n}\nfunc (p *Pool[T]) Get() {\n}\nfunc New() {}\n',
    ['type Pool 2-3', 'function Pool.Get 4-5', 'function New 6-6'],
  ],
  [
    'a.py',
    'class A:\n    @property\n    def size(self):\n        def inner(): pass\n\ndef b(): pass\n',
    ['type A 1-4', 'function A.size 2-4', 'function A.size.inner 4-4', 'function b 6-6'],
  ],
  [
    'a.ts',
    'export interface I {}\nexport class A {\n  run(): void {}\n  stop = () => 1;\n}\nconst n = 1, f = () => n;\n',
    ['type I 1-1', 'type A 2-5', 'function A.run 3-3', 'function A.stop 4-4', 'function f 6-6'],
  ],
  ['a.tsx', 'const View = () => <p>hi</p>;\n', ['function View 1-1']],
  [
    'a.js',
    'function A() {}\nA.prototype.run = function () {\n};\n',
    ['function A 1-1', 'function A.run 2-3'],
  ],
  [
    'a.rs',
    'struct S<T>(T);\nimpl<T> Drop for S<T> {\n  fn drop(&mut self) {}\n}\n',
    ['type S 1-1', 'type S 2-4', 'function S.drop 3-3'],
  ],
  [
    'A.java',
    'class A {\n  A() {}\n  @Override\n  public int size() { return 0; }\n}\n',
    ['type A 1-5', 'function A.A 2-2', 'function A.size 3-4'],
  ],
  [
    'a.c',
    'struct p { int x; };\nstatic struct p *make(void) {\n}\ntypedef struct { int y; } q;\n',
    ['type p 1-1', 'function make 2-3', 'type q 4-4'],
  ],
  [
    'a.cpp',
    'namespace n {\ntemplate <class T>\nT &Box<T>::get() { return v; }\nclass B { void f() {} };\n}\n',
    ['function Box.get 2-3', 'type B 4-4', 'function B.f 4-4'],
  ],
  ['crlf.py', '# é😀\r\ndef a():\r\n    pass\r\n', ['function a 2-3']],
  ['broken.go', 'package a\nfunc Good() {}\nfunc (((\n', ['function Good 2-2']],
  ['notes.txt', 'def a(): pass\n', []],
];

test.each(samples)('outlines %s', async (path, text, expected) => {
  const found = await outline(path, text);
  expect(found.map((d) => `${d.kind} ${d.name} ${d.startLine}-${d.endLine}`)).toEqual(expected);
});
