import { listWords } from '../../core/spelling.js';
import { paragraphs } from '../../ui/columns.js';
import { escapeBlock, escapeLine } from '../../ui/escape.js';
import { fitText } from '../../ui/fit-text.js';
import { CommandError } from '../command-error.js';
import type { Context } from '../context.js';
import type { Outcome } from '../outcome.js';
import { neighbourLines } from './provider.js';

export async function add({ api, args: [type = '', name = ''], flags, project, terminal }: Context): Promise<Outcome> {
  if (/[:/]|^(?:aws|azurerm|google)_/.test(name) && /^[A-Za-z\d-]+$/.test(type)) {
    throw new CommandError('usage', 'the type comes first, and then the name', `Write: drystone add ${name} ${type}`);
  }
  const added = await api.addResource({ ...project, type, name, lookup: flags.lookup, signal: terminal.signal });
  const { provider, fillIn, secrets, diagnostics } = added;
  const done = [
    ...(provider ? [`Added the provider ${provider.name}: ${provider.source} ${provider.version}.`] : []),
    ...neighbourLines(provider?.neighbour),
    `Added ${added.name} to ${added.section}, at ${added.file}:${added.line}:`,
  ];
  const hasErrors = diagnostics.some(({ severity }) => severity === 'error');
  const next = [
    ...(fillIn.length > 0 ? [`Fill in ${listWords(fillIn, 'and', Infinity)}.`] : []),
    ...(hasErrors ? ['The example is not valid yet: the messages above say what it needs.'] : []),
    ...secrets.map((key) => `Set its secret: drystone config set ${key} --secret`),
    `To see all its properties: drystone explain ${added.type}`,
    'Next: change the example to what you need, and run: drystone preview',
  ];
  const prose = (lines: string[], width?: number): string => fitText(paragraphs([lines.map(escapeLine)]), width);
  const yaml = escapeBlock(added.yaml).replace(/^(?=.)/gm, '  ');
  return {
    kind: 'value',
    data: added,
    warnings: diagnostics,
    text: (_style, width) => [prose(done, width), yaml, prose(next, width)].join('\n'),
  };
}
