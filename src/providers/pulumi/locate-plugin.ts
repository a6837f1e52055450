/** Finds the program of a Pulumi provider on this computer. Nothing is ever downloaded. */
import { existsSync, readdirSync } from 'node:fs';
import { delimiter, isAbsolute, join, resolve } from 'node:path';
import { Failure } from '../../core/diagnostic.js';
import type { Environment } from '../../core/environment.js';
import { listWords } from '../../core/spelling.js';
import { isPath } from '../../plugin/plugin-loader.js';
import { PACKAGE_NAME, pluginFolder } from '../../pulumi/plugin-folder.js';
import { isVersion, newestFirst, parseConstraint } from '../version-constraint.js';
import { programsAt } from './programs-at.js';

export interface LocateRequest {
  /** What follows `pulumi:`. */
  readonly source: string;
  readonly constraint?: string | undefined;
  readonly dir: string;
  readonly env: Environment;
}

export interface LocatedPlugin {
  readonly binary: string;
  /** Known beforehand only for a plugin that Pulumi has installed. */
  readonly version?: string | undefined;
}

function notInstalled(message: string, hint: string): Failure {
  return new Failure({ code: 'provider-not-installed', message, hint });
}

function atPath({ source, dir }: LocateRequest): LocatedPlugin {
  const [binary, another] = programsAt(resolve(dir, source));
  if (another) throw notInstalled(`${source} holds several Pulumi providers`, 'Give the path of one of them.');
  if (binary && existsSync(binary)) return { binary };
  const hint =
    'Give the path of its program, or of a folder that holds one called pulumi-resource-NAME. ' +
    'If you have only its source, build it, or write a script of that name which starts it.';
  throw notInstalled(`there is no Pulumi provider at ${source}`, hint);
}

function byName({ source: name, constraint, env }: LocateRequest): LocatedPlugin {
  const file = `pulumi-resource-${name}${process.platform === 'win32' ? '.exe' : ''}`;
  const folder = pluginFolder(env);
  const start = `resource-${name}-v`;
  const binaryOf = (version: string): string => join(folder, start + version, file);
  const entries = existsSync(folder) ? readdirSync(folder) : [];
  // Pulumi leaves a marker beside a plugin whose installation has not finished.
  const whole = entries.filter((entry) => entry.startsWith(start) && !entries.includes(`${entry}.partial`));
  const versions = newestFirst(whole.map((entry) => entry.slice(start.length))).filter((one) =>
    existsSync(binaryOf(one)),
  );
  const version = constraint ? versions.find(parseConstraint(constraint)) : versions[0];
  if (version) return { binary: binaryOf(version), version };

  const folders = (env['PATH'] ?? '').split(delimiter).filter((one) => isAbsolute(one));
  const binary = folders.map((one) => join(one, file)).find((one) => existsSync(one));
  if (binary) return { binary };
  const command = `pulumi plugin install resource ${name}${constraint && isVersion(constraint) ? ` ${constraint}` : ''}`;
  const there =
    versions.length > 0 ? `${folder} has ${listWords(versions)}` : `It is not in ${folder}, nor on the PATH`;
  throw notInstalled(
    `the Pulumi provider ${name}${constraint ? ` ${constraint}` : ''} is not installed`,
    `${there}. Drystone does not download Pulumi's plugins. Run: ${command}`,
  );
}

export function locatePlugin(request: LocateRequest): LocatedPlugin {
  if (isPath(request.source)) return atPath(request);
  if (PACKAGE_NAME.test(request.source)) return byName(request);
  throw new Failure({
    code: 'invalid-value',
    message: `${JSON.stringify(request.source)} is neither the name nor the path of a Pulumi provider`,
    hint: 'Write pulumi:NAME, with any version under "version", or a path as in pulumi:./bin/pulumi-resource-acme.',
  });
}
