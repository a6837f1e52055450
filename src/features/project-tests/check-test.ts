import type { Diagnostic } from '../../core/diagnostic.js';
import { warnOfSlip } from '../../core/slip.js';
import { checkExpression } from '../../evaluator/index.js';
import { parseTemplate, type StaticScope } from '../../expression/index.js';
import { entryOf, findSlipsOfSetting, spanWithin, type Program, type TestCase } from '../../language/index.js';

/** Warns of what lets a test pass without checking what its writer meant. */
export function checkTest({ node, config, expect, expectError }: TestCase, program: Program): Diagnostic[] {
  const sections = [program.variables, program.lookups, program.resources];
  const isName = (name: string): boolean =>
    /^(?:plan|outputs|config|stack|project)$/.test(name) || sections.some((section) => section.has(name));
  const scope: StaticScope = { names: () => [], shapeOf: (name) => (isName(name) ? {} : undefined) };
  const ofExpectations = expect.flatMap((one) =>
    checkExpression(parseTemplate(one.text), scope, ({ start, end }) => spanWithin(one, start, end)),
  );
  const ofConfig = [...program.config.values()].flatMap((declared) =>
    findSlipsOfSetting(entryOf(config, declared.name)?.value, declared, program.config),
  );
  const empty =
    expect.length > 0 || expectError ? undefined : (entryOf(node, 'expect') ?? entryOf(node, 'expectError'));
  const ofEmpty = empty
    ? warnOfSlip({
        code: 'misread-value',
        message: `"${empty.key}" is empty, so this test passes whenever the run succeeds`,
        span: empty.keySpan,
        remedy: 'Write what you expect after it, or remove the line.',
      })
    : [];
  return [...ofExpectations, ...ofConfig, ...ofEmpty];
}
