import { relative } from 'node:path';
import { renderNewProject, renderTemplates } from '../../ui/render-lists.js';
import { mayOfferHelp } from '../approval.js';
import type { Context } from '../context.js';
import { askProjectName, askTemplate } from '../new-questions.js';
import { proseOutcome, type Outcome } from '../outcome.js';

export async function startProject(context: Context): Promise<Outcome> {
  const { api, args, flags, project } = context;
  if (flags.list) {
    const templates = api.listTemplates();
    return proseOutcome(templates, renderTemplates(templates));
  }
  const asks = mayOfferHelp(context);
  const template = args[0] ?? (asks ? await askTemplate(context) : undefined);
  // A misspelt template is reported before the name is asked for.
  const asksName = asks && api.listTemplates().some(({ name }) => name === template);
  const name = flags.name ?? (asksName ? await askProjectName(context) : undefined);
  const created = await api.createProject({ ...project, template, name });
  return proseOutcome(created, renderNewProject(created, relative('.', created.dir)));
}
