import type { Evaluated } from '../core/graph.js';
import { readStack, stackFromData, type StackFile } from '../language/index.js';
import type { Workspace } from './workspace.js';

export function stackFileOf({ handle: { stack }, files }: Workspace): Evaluated<StackFile> {
  return typeof stack === 'string' ? readStack(files, stack) : stackFromData(files, stack);
}

export function stackFileText(name: string, sandbox: boolean): string {
  const mode = sandbox
    ? '# It rehearses on this computer: no account is needed, and no cloud is touched.\nsandbox: true\n'
    : "# It deploys for real, with the credentials that your cloud's own tools would use.\n";
  return `# Settings of the stack ${name}. To add a value: drystone config set NAME VALUE --stack ${name}\n${mode}`;
}
