/** `command:local:Command` as `local:Command`. Pulumi gives a command to a shell, and Drystone takes a list of arguments. */
import { error, warning, type Diagnostic } from '../../core/diagnostic.js';
import type { Path } from '../../core/path.js';
import { entriesOf, isList, mapChildren, mappingOf, reveal, Secret, secret, UNKNOWN } from '../../core/value.js';
import type { Mapping, Value } from '../../core/value.js';
import { isAsset } from './translate.js';
import type { InputOptions, Translated, Translator } from './types.js';

const COMMANDS = ['create', 'update', 'delete'];
const ALIKE = ['environment', 'dir', 'triggers'];
const SHELL = process.platform === 'win32' ? ['cmd', '/C'] : ['/bin/sh', '-c'];

const REMEDIES: Readonly<Record<string, string>> = {
  stdin: 'Put the text into "environment", and pipe it from there.',
  assetPaths: 'Let the command print what is needed, and read its stdout.',
  archivePaths: 'Let the command print what is needed, and read its stdout.',
};

function problemsOf(given: Mapping): Diagnostic[] {
  return entriesOf(given).flatMap(([name, value]) => {
    const path = [name];
    if (COMMANDS.includes(name) && /PULUMI_COMMAND_STD(?:OUT|ERR)/.test(JSON.stringify(reveal(value)))) {
      const hint = 'Let the command keep what it needs in a file.';
      return error('invalid-value', 'local:Command does not give a command what the one before printed', {
        hint,
        path,
      });
    }
    const isKnown = [...COMMANDS, ...ALIKE, 'interpreter', 'addPreviousOutputInEnv'].includes(name);
    if (isKnown || value === null || name.startsWith('__')) return [];
    if (name === 'logging')
      return warning('unknown-property', 'local:Command has no setting for logging', { path, atKey: true });
    const hint = Object.hasOwn(REMEDIES, name) ? REMEDIES[name] : 'Leave it out.';
    return error('unknown-property', `local:Command has nothing for the property ${name}`, { hint, path, atKey: true });
  });
}

function inputs(given: Mapping, { special }: InputOptions = {}): Translated {
  const { create, update, interpreter = null } = given;
  const shell = interpreter ?? SHELL;
  const line = (command: Value | undefined): Value => {
    if (command === undefined || command === null) return null;
    const words = reveal(shell);
    const all = isList(words) ? [...words, command] : UNKNOWN;
    return shell instanceof Secret ? secret(all) : all;
  };
  const plain = (value: Value, path: Path): Value =>
    isAsset(value) && special
      ? special(value, path, 'content')
      : mapChildren(value, (part, key) => plain(part, [...path, key]));
  const all: [string, Value][] = [
    ['create', line(create ?? '')],
    // After a change, Pulumi runs "create" again, and does not run "delete".
    ['update', line(update ?? create ?? '')],
    ['delete', line(given['delete'])],
    ...ALIKE.map((name): [string, Value] => [name, plain(given[name] ?? null, [name])]),
  ];
  return { value: mappingOf(all.filter(([, value]) => value !== null)), problems: problemsOf(given) };
}

function lastWord(line: Value): Value {
  if (line instanceof Secret) return secret(lastWord(line.reveal()));
  return isList(line) ? (line.at(-1) ?? null) : line;
}

export const COMMAND: Translator = {
  inputs,
  outputs: (value) =>
    mapChildren(value, (part, key) => (COMMANDS.includes(String(key)) ? lastWord(part) : part)) as Mapping,
  state({ stdout = '', stderr: _stderr, assets: _assets, archive: _archive, ...given }) {
    const { value, problems } = inputs(given, { special: (asset) => asset['hash'] ?? null });
    return { value: { ...value, stdout }, problems };
  },
  inputPath: (path) => ([...COMMANDS, ...ALIKE].includes(String(path[0])) ? path : undefined),
  outputPath: (path) => (['id', 'stdout', ...ALIKE].includes(String(path[0])) ? path : undefined),
};
