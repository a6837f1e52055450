import { didYouMean, listWords } from '../../core/spelling.js';
import { GRAPH_FORMATS } from '../../ui/render-graph.js';
import { CommandError } from '../command-error.js';
import type { Context } from '../context.js';
import { configOverrides } from '../flags.js';
import type { Outcome } from '../outcome.js';

export async function graph({ api, flags, project }: Context): Promise<Outcome> {
  const { format = 'mermaid', stack } = flags;
  const render = GRAPH_FORMATS.get(format.toLowerCase());
  if (!render) {
    const formats = [...GRAPH_FORMATS.keys()];
    const hint = didYouMean(format, formats) ?? `Choose ${listWords(formats, 'or')}.`;
    throw new CommandError('usage', `there is no format ${JSON.stringify(format)}`, hint);
  }
  const data = await api.dependencyGraph({ ...project, stack, config: configOverrides(flags) });
  return { kind: 'value', data, text: () => render(data), warnings: data.diagnostics };
}
