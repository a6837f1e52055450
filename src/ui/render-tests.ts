import type { TestResult, TestRun } from '../index.js';
import { escapeLine } from './escape.js';
import { fitLine } from './fit-text.js';
import { renderDiagnostic } from './render-diagnostics.js';
import type { Style } from './style.js';

const INDENT = '    ';

function renderTest({ name, passed, diagnostics }: TestResult, style: Style, width: number): string {
  const verdict = passed ? style('good', 'passed') : style('danger', 'FAILED');
  const heading = `${fitLine(`  ${verdict}  ${escapeLine(name)}`, width, '  passed  '.length).join('\n')}\n`;
  const causes = diagnostics.map((diagnostic) =>
    `\n${renderDiagnostic(diagnostic, style, width - INDENT.length).trimEnd()}\n`.replace(/^(?=.)/gm, INDENT),
  );
  return passed ? heading : `${heading}${causes.join('')}\n`;
}

export function renderTestRun({ tests, summary }: TestRun, style: Style, width: number = Infinity): string {
  const lines = tests.map(
    (test, at) =>
      (test.file === tests[at - 1]?.file ? '' : `${style('strong', escapeLine(test.file))}\n`) +
      renderTest(test, style, width),
  );
  return `${lines.join('').trimEnd()}\n\n${summary.passed} passed, ${summary.failed} failed\n`;
}
