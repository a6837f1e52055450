/** Writes the script with which Pulumi starts `drystone provider serve`. */
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Failure, messageOf } from '../../core/diagnostic.js';
import type { Environment } from '../../core/environment.js';
import { pluginFolder } from '../../pulumi/plugin-folder.js';
import type { Package } from './package.js';
import type { InstalledPlugin } from './types.js';

const NOTE = 'Written by drystone provider serve --install';

/** Pulumi may pass flags for logging, and the engine's address comes last. */
function scriptOf(words: readonly string[]): string {
  if (process.platform === 'win32') {
    const command = words.map((word) => `"${word.replaceAll('%', '%%')}"`).join(' ');
    return `@rem ${NOTE}\r\n@for %%a in (%*) do @set "engine=%%a"\r\n@${command} %engine%\r\n`;
  }
  const command = words.map((word) => `'${word.replaceAll("'", `'\\''`)}'`).join(' ');
  return `#!/bin/sh\n# ${NOTE}\nfor engine; do :; done\nexec ${command} \${engine:+"$engine"}\n`;
}

/** `command` starts Drystone's command line, and `file` is the provider's. */
export function installPlugin(
  { name, version }: Package,
  command: readonly string[],
  file: string,
  env: Environment,
): InstalledPlugin {
  const folder = join(pluginFolder(env), `resource-${name}-v${version}`);
  const program = join(folder, `pulumi-resource-${name}`);
  const script = process.platform === 'win32' ? `${program}.cmd` : program;
  if ([script, `${program}.exe`].some((path) => existsSync(path) && !readFileSync(path).includes(NOTE))) {
    const hint = 'Choose another name with --name, or remove that one with pulumi plugin rm.';
    throw new Failure({
      code: 'already-exists',
      message: `another Pulumi plugin ${name} ${version} is installed`,
      hint,
    });
  }
  try {
    mkdirSync(folder, { recursive: true });
    writeFileSync(script, scriptOf([...command, 'provider', 'serve', file, '--name', name]), { mode: 0o755 });
  } catch (thrown) {
    const hint = 'Check that you may write there, or set PULUMI_HOME to another folder.';
    throw new Failure({ code: 'plugin-error', message: `${script} cannot be written: ${messageOf(thrown)}`, hint });
  }
  return { name, version, file: script };
}
