import { expect, test } from 'vitest';
import { safeJson } from '../../src/ui/escape.js';
import { renderDiagnostics } from '../../src/ui/render-diagnostics.js';
import * as lists from '../../src/ui/render-lists.js';
import { renderPlan } from '../../src/ui/render-plan.js';
import { renderResult } from '../../src/ui/render-result.js';
import { renderSlowStep, renderStep } from '../../src/ui/render-step.js';
import { PLAIN } from '../../src/ui/style.js';
import { change, report } from './reports.js';

const CONTROLS = ['\u001b', '\u0007', '\r', '\u0008', '\u007f', '\u009b', '\u202e', '\u2066', '\u2028'];
const x = `a${CONTROLS.join('')}z`;

const place = { file: x, line: 1, column: 1, excerpt: { lines: [{ line: 1, text: x }], start: 2, length: 2 } };
const diff = [
  { path: x, before: { [x]: x }, after: x, replaces: x, ...place },
  { path: x, before: `${x}\n`.repeat(5), after: `${x}\n`.repeat(6) },
];
const plan = report([change('update', x, { type: x, reasons: [x], movedFrom: x, diff })], {
  operation: 'up',
  status: 'done',
  project: x,
  stack: x,
  drift: [{ address: x, type: x, kind: 'changed', diff }],
  outputs: { [x]: x },
  outputChanges: diff,
});
const step = { step: x, address: x, resourceType: x, action: 'create', replacing: true } as const;
const entry = { address: x, type: x, id: x };
const details = { provider: x, inputs: { [x]: x }, outputs: {}, dependsOn: [x], protect: true, retainOnDelete: true };
const words = { message: x, hint: x, stack: x, address: x, related: [{ ...place, message: x }] };

test.each(
  Object.entries({
    plan: renderPlan(plan, PLAIN),
    result: renderResult(plan, PLAIN),
    step: renderStep({ ...step, type: 'step-progress', message: x, time: '' }, PLAIN),
    slowStep: renderSlowStep(step, 1, PLAIN),
    diagnostics: renderDiagnostics([{ severity: 'error', code: 'usage', ...place, ...words }], PLAIN),
    stacks: lists.renderStacks([{ name: x, selected: true, sandbox: true }]),
    config: lists.renderConfig([{ name: x, value: x, secret: false, origin: x, description: x }]),
    state: lists.renderState([entry]),
    details: lists.renderStateDetails([{ ...entry, ...details }]),
    outputs: lists.renderOutputs({ [x]: x }),
    project: lists.renderNewProject({ name: x, template: x, files: [x] }, x),
    json: safeJson({ [x]: x }, 2),
  }),
)('%s lets no control character through', (_name, text) => {
  expect(text).toContain('a\\u001b');
  expect(CONTROLS.filter((control) => text.includes(control))).toEqual([]);
});

test('a line break in a name cannot forge a line of the plan', () => {
  expect(renderPlan(report([change('delete', 'a\n  No changes.')]), PLAIN)).not.toContain('\n  No changes.');
});

test('safe JSON reads back the same', () => {
  expect(JSON.parse(safeJson({ [x]: `${x}\n\t\\` }, 2))).toEqual({ [x]: `${x}\n\t\\` });
});
