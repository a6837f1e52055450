import { error, type Diagnostic } from '../../core/diagnostic.js';
import type { ProjectFiles } from '../../core/files.js';
import type { Evaluated } from '../../core/graph.js';
import { listWords } from '../../core/spelling.js';
import { loadFile } from '../load-file.js';
import type { MappingEntry, Node, ScalarNode } from '../node.js';
import { expressionsIn } from '../plain-value.js';
import {
  given,
  inOrder,
  itemsOf,
  notComputable,
  readChoice,
  readEntries,
  readFields,
  readScalar,
  readText,
} from '../shape.js';
import { namedBy } from './names.js';
import type { TestCase } from './program.js';
import { checkCondition } from './read-condition.js';

const KEYS = ['stack', 'config', 'sandboxOutputs', 'run', 'expect', 'expectError', 'description'] as const;

function readExpectation(node: Node, found: Diagnostic[]): ScalarNode[] {
  const mistakes = checkCondition(node, 'an expectation');
  found.push(...mistakes);
  return node.kind === 'scalar' && mistakes.length === 0 ? [node] : [];
}

function readTest(entry: MappingEntry, found: Diagnostic[]): TestCase {
  const before = found.length;
  const subject = `test ${JSON.stringify(entry.key)}`;
  const otherwise = (): string => `A config value goes below "config:". A test takes ${listWords(KEYS)}.`;
  const fields = readFields(entry.value, { subject, keys: KEYS, otherwise }, found);

  const written = given(fields?.config);
  const config =
    readEntries(written, `"config" of ${subject}`, found) && written?.kind === 'mapping' ? written : undefined;
  for (const { span } of config ? expressionsIn(config) : []) found.push(notComputable(span, `"config" of ${subject}`));

  const outputs = given(fields?.sandboxOutputs);
  const ofOutputs = `"sandboxOutputs" of ${subject}`;
  const sandboxOutputs = readEntries(outputs, ofOutputs, found) ?? [];
  for (const { span } of outputs ? expressionsIn(outputs) : []) found.push(notComputable(span, ofOutputs));

  const expectations = itemsOf(fields?.expect?.value);
  const expectError = readScalar(fields?.expectError?.value, `"expectError" of ${subject}`, found);
  if (expectError && expectations.length > 0) {
    const hint = 'A run that fails leaves nothing to check. Make two tests of it.';
    found.push(error('invalid-value', `${subject} has both "expect" and "expectError"`, { span: entry.keySpan, hint }));
  }
  return {
    ...namedBy(entry),
    node: entry.value,
    stack: readText(fields?.stack?.value, `the stack of ${subject}`, found),
    config,
    sandboxOutputs,
    run: readChoice(fields?.run?.value, ['preview', 'up'], `"run" of ${subject}`, found) ?? 'preview',
    expect: expectations.flatMap((node) => readExpectation(node, found)),
    expectError: expectError && { text: expectError.text.trim(), span: expectError.span },
    broken: found.length > before,
  };
}

/** Reads a `*.test.yaml` file. A test that expects nothing asks only that the run succeeds. */
export function readTests(files: ProjectFiles, path: string): Evaluated<readonly TestCase[]> {
  const { root, diagnostics } = loadFile(files, path);
  const found = [...diagnostics];
  const otherwise = (): string => 'Tests stand below "tests:", indented.';
  const fields = readFields(root, { subject: path, keys: ['tests'], otherwise }, found);
  const value = (readEntries(fields?.tests?.value, '"tests"', found) ?? []).map((entry) => readTest(entry, found));
  return { value, diagnostics: inOrder(found) };
}
