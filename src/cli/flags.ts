import { mappingOf, type JsonObject } from '../core/value.js';
import { CommandError } from './command-error.js';

/** The flags of every command, as typed. */
export interface Flags {
  readonly stack?: string;
  readonly cwd?: string;
  readonly config?: readonly string[];
  readonly yes?: boolean;
  readonly json?: boolean;
  readonly events?: boolean;
  readonly showSecrets?: boolean;
  readonly color?: boolean;
  readonly version?: boolean;

  readonly target?: readonly string[];
  readonly exclude?: readonly string[];
  readonly destroy?: boolean;
  readonly message?: string;
  readonly extends?: string;
  readonly copy?: string;
  readonly replace?: readonly string[];
  readonly refresh?: boolean;
  readonly parallel?: string;
  readonly details?: boolean;
  readonly showDefaults?: boolean;
  readonly keepGoing?: boolean;
  readonly allowDataLoss?: true | readonly string[];
  readonly expectNoChanges?: boolean;
  readonly name?: string;
  readonly list?: boolean;
  readonly lookup?: boolean;
  readonly sandbox?: boolean;
  readonly secret?: boolean;
  readonly lockTimeout?: string;
  readonly out?: string;
  readonly plan?: string;
  readonly markdown?: boolean;
  readonly apply?: boolean;
  readonly provider?: string;
  readonly takeOver?: boolean;
  readonly fromTerraform?: string;
  readonly fromPulumi?: string;
  readonly limit?: string;
  readonly format?: string;
  readonly force?: boolean;
  readonly upgrade?: boolean;
  readonly install?: boolean;
  readonly schema?: boolean;

  readonly withToken?: boolean;
  readonly data?: string;
  readonly port?: string;
  readonly host?: string;
  readonly url?: string;
  readonly database?: string;
  readonly tlsCert?: string;
  readonly tlsKey?: string;
  readonly trustProxy?: readonly string[];
  readonly publicMetrics?: boolean;
  readonly allowNetwork?: readonly string[];
  readonly runner?: boolean;
  readonly demo?: boolean;

  readonly remote?: boolean;
  readonly branch?: string;
  readonly server?: string;
  readonly wait?: boolean;
  readonly override?: boolean;
  readonly once?: boolean;
  readonly passEnv?: readonly string[];
  readonly mount?: readonly string[];
}

/** Throws a usage error for flags that conflict, and for values that are empty or malformed. */
export function checkFlags(flags: Flags): void {
  if (flags.json && flags.events) {
    throw new CommandError('usage', '--json and --events cannot be used together', 'Leave one of them out.');
  }
  // An unset shell variable must not fall back to the selected stack, or to every resource.
  for (const name of ['stack', 'cwd', 'target', 'exclude', 'replace', 'plan', 'out', 'extends', 'copy'] as const) {
    if ([flags[name]].flat().some((value) => value === '' || value?.startsWith('--'))) {
      const hint = 'If the value comes from a variable, check that the variable is set.';
      throw new CommandError('usage', `--${name} needs a value`, hint);
    }
  }
  if (flags.branch !== undefined && !flags.remote) {
    throw new CommandError('usage', '--branch is for a run on the team server', 'Add --remote, or leave it out.');
  }
  // With an unset variable, the next flag would be taken for the message.
  if (/^--[a-z-]+(=|$)/.test(flags.message ?? '')) {
    throw new CommandError('usage', '--message needs a value', 'For example: --message "Add the orders table"');
  }
  if (flags.parallel !== undefined && !/^[1-9]\d{0,8}$/.test(flags.parallel)) {
    const message = `--parallel needs a whole number of 1 or more, not ${JSON.stringify(flags.parallel)}`;
    throw new CommandError('usage', message, 'For example: --parallel 4');
  }
  // The value may be a secret, so the message does not repeat it.
  if (flags.config?.some((pair) => pair.indexOf('=') < 1)) {
    const message = '--config needs a name, an equals sign and a value';
    throw new CommandError('usage', message, 'For example: --config region=eu-west-1');
  }
}

export function lockTimeoutOf({ lockTimeout }: Flags): number | undefined {
  if (lockTimeout === undefined) return undefined;
  const [, amount, unit] = /^(\d+(?:\.\d+)?)([smh]?)$/.exec(lockTimeout) ?? [];
  if (amount !== undefined) return Number(amount) * (unit === 'h' ? 3600 : unit === 'm' ? 60 : 1);
  throw new CommandError('usage', '--lock-timeout needs a length of time', 'For example: --lock-timeout 5m');
}

export function configOverrides({ config }: Flags): JsonObject | undefined {
  const split = (pair: string): [string, string] => [
    pair.slice(0, pair.indexOf('=')),
    pair.slice(pair.indexOf('=') + 1),
  ];
  return config && mappingOf(config.map(split));
}
