import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { escapeLine, safeJson } from '../../ui/escape.js';
import { CommandError } from '../command-error.js';
import type { Context } from '../context.js';
import { EXIT, proseOutcome, valueOutcome, type Outcome } from '../outcome.js';

export async function serveProvider({
  api,
  args: [source = '', engine],
  flags,
  project,
  terminal,
}: Context): Promise<Outcome> {
  const plugin = { ...project, source, name: flags.name };
  if (flags.schema && flags.install)
    throw new CommandError('usage', '--schema and --install do not go together', 'Run one after the other.');
  if (flags.schema) {
    const schema = await api.pulumiSchema(plugin);
    return valueOutcome(schema, `${safeJson(schema, 2)}\n`);
  }
  if (flags.install) {
    const command = [process.execPath, realpathSync(process.argv[1] ?? '')];
    const installed = await api.installPulumiPlugin({ ...plugin, command });
    const { name, version, file } = installed;
    const lines = [
      `Installed the Pulumi plugin ${name} ${version}: ${file}`,
      `Next: make its SDK with: pulumi package gen-sdk ${name}@${version} --language python`,
    ];
    return proseOutcome(installed, `${lines.map(escapeLine).join('\n')}\n`);
  }
  if (flags.json || flags.events)
    throw new CommandError('usage', 'a running plugin prints only its port', 'Leave out --json and --events.');
  const { stdout, signal } = terminal;
  const server = await api.serveProvider({ ...plugin, engine });
  stdout.write(`${server.port}\n`);
  if (!signal.aborted) await Promise.race([server.closed, once(signal, 'abort')]);
  await server.close();
  return { kind: 'value', data: null, text: () => '', streamed: { status: EXIT.done } };
}
