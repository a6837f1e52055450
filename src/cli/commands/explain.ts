import { renderExplanation } from '../../ui/render-explanation.js';
import type { Context } from '../context.js';
import type { Outcome } from '../outcome.js';

export async function explain({ api, args, project }: Context): Promise<Outcome> {
  const explanation = await api.explain(args.join(' '), project);
  return {
    kind: 'value',
    data: explanation,
    paged: true,
    text: (style, width) => renderExplanation(explanation, style, width),
  };
}
