import { resolve } from 'node:path';
import { renderTestRun } from '../../ui/render-tests.js';
import type { Context } from '../context.js';
import { configOverrides } from '../flags.js';
import type { Outcome } from '../outcome.js';

export async function test({ api, args, flags, project, terminal }: Context): Promise<Outcome> {
  const files = args.map((path) => resolve(project.dir ?? '.', path));
  const choice = { stack: flags.stack, config: configOverrides(flags), name: flags.name };
  const { warnings = [], ...run } = await api.runTests({ ...project, ...choice, files, signal: terminal.signal });
  const data = { ...run, diagnostics: [...run.tests.flatMap(({ diagnostics }) => diagnostics), ...warnings] };
  return {
    kind: 'value',
    data,
    text: (style, width) => renderTestRun(run, style, width),
    warnings,
    failed: run.summary.failed > 0,
  };
}
