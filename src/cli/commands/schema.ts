import { paragraphs } from '../../ui/columns.js';
import type { Context } from '../context.js';
import type { Outcome } from '../outcome.js';

export async function schema({ api, project }: Context): Promise<Outcome> {
  const data = await api.writeSchemas(project);
  const text = paragraphs([
    ['Wrote these files for your editor. Keep them in git:', ...data.files.map((file) => `  ${file}`)],
    data.comment ? ['For any editor to find them, put this line at the top of the program:', `  ${data.comment}`] : [],
    data.include ? [`For TypeScript to find the types, add "${data.include}" to "include" in tsconfig.json.`] : [],
    ['Run this again after you change config, components or providers.'],
  ]);
  return { kind: 'value', data, text: () => text, warnings: data.diagnostics };
}
