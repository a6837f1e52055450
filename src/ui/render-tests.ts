import type { TestResult, TestRun } from '../index.js';
import { escapeLine } from './escape.js';
import { renderDiagnostic } from './render-diagnostics.js';
import type { Style } from './style.js';

function renderTest({ name, passed, diagnostics }: TestResult, style: Style): string {
  const heading = `  ${passed ? style('good', 'passed') : style('danger', 'FAILED')}  ${escapeLine(name)}\n`;
  const causes = diagnostics.map((diagnostic) =>
    `\n${renderDiagnostic(diagnostic, style).trimEnd()}\n`.replace(/^(?=.)/gm, '    '),
  );
  return passed ? heading : `${heading}${causes.join('')}\n`;
}

export function renderTestRun({ tests, summary }: TestRun, style: Style): string {
  const lines = tests.map(
    (test, at) =>
      (test.file === tests[at - 1]?.file ? '' : `${style('strong', escapeLine(test.file))}\n`) +
      renderTest(test, style),
  );
  return `${lines.join('').trimEnd()}\n\n${summary.passed} passed, ${summary.failed} failed\n`;
}
