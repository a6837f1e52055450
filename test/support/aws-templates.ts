import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeFiles } from './folder.js';

/** Replaces a text that has to be there in one of a project's files. */
export function editFile(dir: string, path: string, from: string, to: string) {
  const text = readFileSync(join(dir, path), 'utf8');
  if (!text.includes(from)) throw new Error(`${path} does not have ${from}`);
  writeFiles(dir, { [path]: text.replaceAll(from, () => to) });
}

/** Each template with an everyday edit, and what that edit has to do. */
export const AWS_TEMPLATES = [
  {
    template: 'aws-api',
    edit: ['api/index.mjs', 'There is no such order', 'Not found'],
    actions: { 'api/lambda': 'update' },
  },
  {
    template: 'aws-containers',
    edit: ['drystone.yaml', 'nginx:1.28', 'nginx:1.29'],
    actions: { 'web/task': 'replace', 'web/service': 'update' },
  },
  {
    template: 'aws-job',
    edit: ['drystone.yaml', 'every day at 03:00', 'every 15 minutes'],
    actions: { 'job/schedule': 'update' },
  },
  {
    template: 'aws-website',
    edit: ['site/index.html', 'Hello', 'Welcome'],
    actions: { 'site/content/files["index.html"]': 'update' },
  },
] as const;
