import { listWords } from '../../core/spelling.js';
import type { Conversion } from '../../index.js';
import { paragraphs } from '../../ui/columns.js';
import { escapeLine } from '../../ui/escape.js';
import { fitText } from '../../ui/fit-text.js';
import { countOf } from '../../ui/phrases.js';
import { CommandError } from '../command-error.js';
import type { Context } from '../context.js';
import type { Outcome } from '../outcome.js';

function nextSteps({ stacks: [stack] }: Conversion): string[] {
  const name = stack ?? 'NAME';
  return [
    stack ? 'The converted stacks use the real cloud, and have no state yet.' : 'Add a stack: drystone stack init NAME',
    'Import what Pulumi has deployed before the first "up", or it is created a second time:',
    `  pulumi stack export --stack ${name} --file export.json`,
    `  drystone import --from-pulumi export.json --stack ${name}`,
    `To rehearse on this computer: drystone stack init sandbox --sandbox${stack ? ` --copy ${stack}` : ''}`,
  ];
}

export async function convert({ api, flags, project }: Context): Promise<Outcome> {
  if (flags.stack !== undefined) throw new CommandError('usage', 'convert takes no --stack', 'It converts all stacks.');
  const conversion = await api.convertPulumiProject(project);
  const { files, complete, diagnostics } = conversion;
  const errors = diagnostics.filter(({ severity }) => severity === 'error').length;
  const text = paragraphs(
    [
      [
        `Wrote ${listWords(files, 'and', Infinity)}. Pulumi's files are as they were.`,
        ...(complete ? [] : [`The conversion is not complete: mend the ${countOf(errors, 'error')} above first.`]),
      ],
      nextSteps(conversion),
    ].map((lines) => lines.map(escapeLine)),
  );
  return {
    kind: 'value',
    data: conversion,
    text: (_, width) => fitText(text, width),
    warnings: diagnostics,
    failed: !complete,
  };
}
