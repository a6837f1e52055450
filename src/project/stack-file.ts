import type { Evaluated } from '../core/graph.js';
import { readStack, stackFromData, type StackFile } from '../language/index.js';
import { envelopesIn } from './config-envelopes.js';
import { withHosting } from './stack-server.js';
import type { Workspace } from './workspace.js';

export function stackFileOf({ handle, files }: Workspace): Evaluated<StackFile> {
  const { stack, hosted } = handle;
  const read = typeof stack === 'string' ? readStack(files, stack) : stackFromData(files, stack);
  if (!hosted) return read;
  // Another stack's secrets are under a key that is its own.
  const config = [...read.value.config].filter(([, { value }]) => !hosted.borrowed || envelopesIn(value).length === 0);
  return { ...read, value: withHosting(handle, { ...read.value, config: new Map(config) }) };
}

/** The comment lines at the top of a new stack file. */
export function stackFileHeader(name: string, sandbox: boolean): string[] {
  return [
    `# Settings of the stack ${name}. To add a value: drystone config set NAME VALUE --stack ${name}`,
    sandbox
      ? '# It rehearses on this computer: no account is needed, and no cloud is touched.'
      : "# It deploys for real, with the credentials that your cloud's own tools would use.",
  ];
}

export function stackFileText(name: string, sandbox: boolean): string {
  return `${stackFileHeader(name, sandbox).join('\n')}\n${sandbox ? 'sandbox: true\n' : ''}`;
}
