import { extname } from 'node:path';

/** Which syntax nodes define something, in one of tree-sitter's grammars. */
export interface Grammar {
  name: string;
  extensions: string[];
  functions: string[];
  types: string[];
  /** Nodes that define a function only when the value they name is one, as in `const f = () => {}`. */
  bindings?: string[];
}

const script = {
  functions: ['function_declaration', 'generator_function_declaration', 'method_definition'],
  types: ['class_declaration'],
  bindings: ['variable_declarator', 'field_definition', 'pair', 'assignment_expression'],
};

const typedScript = {
  functions: script.functions,
  types: [
    ...script.types,
    'abstract_class_declaration',
    'interface_declaration',
    'type_alias_declaration',
    'enum_declaration',
  ],
  bindings: [...script.bindings, 'public_field_definition'],
};

const grammars: Grammar[] = [
  {
    name: 'go',
    extensions: ['.go'],
    functions: ['function_declaration', 'method_declaration'],
    types: ['type_spec', 'type_alias'],
  },
  { name: 'typescript', extensions: ['.ts', '.mts', '.cts'], ...typedScript },
  { name: 'tsx', extensions: ['.tsx'], ...typedScript },
  { name: 'javascript', extensions: ['.js', '.mjs', '.cjs', '.jsx'], ...script },
  {
    name: 'python',
    extensions: ['.py', '.pyi'],
    functions: ['function_definition'],
    types: ['class_definition'],
  },
  {
    name: 'rust',
    extensions: ['.rs'],
    functions: ['function_item', 'macro_definition'],
    types: ['struct_item', 'enum_item', 'union_item', 'trait_item', 'type_item', 'impl_item'],
  },
  {
    name: 'java',
    extensions: ['.java'],
    functions: ['method_declaration', 'constructor_declaration', 'compact_constructor_declaration'],
    types: [
      'class_declaration',
      'interface_declaration',
      'enum_declaration',
      'record_declaration',
      'annotation_type_declaration',
    ],
  },
  {
    // A header may be in either language, and the C++ grammar reads C's definitions too.
    name: 'cpp',
    extensions: ['.c', '.h', '.cc', '.cpp', '.cxx', '.hh', '.hpp', '.hxx'],
    functions: ['function_definition'],
    types: ['class_specifier', 'struct_specifier', 'union_specifier', 'enum_specifier', 'type_definition'],
  },
];

export function grammarOf(path: string): Grammar | undefined {
  const extension = extname(path).toLowerCase();
  return grammars.find((grammar) => grammar.extensions.includes(extension));
}
