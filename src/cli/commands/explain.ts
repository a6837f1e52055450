import { renderExplanation } from '../../ui/render-explanation.js';
import type { Context } from '../context.js';
import type { Outcome } from '../outcome.js';

export async function explain({ api, args: [topic], project }: Context): Promise<Outcome> {
  const explanation = await api.explain(topic, project);
  return { kind: 'value', data: explanation, text: (style, width) => renderExplanation(explanation, style, width) };
}
