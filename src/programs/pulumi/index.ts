/** A Pulumi program in TypeScript, JavaScript, Python or Go. docs/internals/pulumi-programs.md describes how it runs. */
import type { Text } from '../../language/index.js';
import type { ImportedResource, ProgramSource } from '../program-source.js';

export const PULUMI_PREFIX = 'pulumi:';

function importCode({ type, id }: ImportedResource): string {
  return `Declare the ${type} in the Pulumi program, with the resource option "import" set to ${JSON.stringify(id)}.\n`;
}

export function pulumiProgram(named: Text): ProgramSource {
  const folder = named.text.slice(PULUMI_PREFIX.length).trim() || '.';
  return { build: async (request) => (await import('./prepare.js')).prepare(folder, named.span, request), importCode };
}
