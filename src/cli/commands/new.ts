import { relative } from 'node:path';
import { renderNewProject, renderTemplates } from '../../ui/render-lists.js';
import type { Context } from '../context.js';
import { valueOutcome, type Outcome } from '../outcome.js';

export async function startProject({ api, args: [template], flags, project }: Context): Promise<Outcome> {
  if (flags.list) {
    const templates = api.listTemplates();
    return valueOutcome(templates, renderTemplates(templates));
  }
  const created = await api.createProject({ ...project, template, name: flags.name });
  return valueOutcome(created, renderNewProject(created, relative('.', created.dir)));
}
