import type { CommandSpec, FlagSpec } from '../command-spec.js';

export interface Word {
  readonly text: string;
  readonly help: string;
}

/** The completions for one position. The script asks Drystone for stacks, and the shell for files and folders. */
export type Offer = 'stacks' | 'files' | 'folders' | readonly Word[];

export interface CommandRow {
  /** The command's words, each after a slash, such as `/stack/select`. The top level is `/`. */
  readonly path: string;
  readonly flags: readonly Word[];
  readonly next: Offer;
}

export interface CompletionTable {
  readonly commands: readonly CommandRow[];
  /** The completions for each flag that takes a value, under both its short and its long name. */
  readonly values: ReadonlyMap<string, Offer>;
}

/** Fixed completions, keyed by the placeholder that the command table uses for an argument or a flag's value. */
export type Choices = Readonly<Record<string, readonly Word[]>>;

const HELP: FlagSpec = { flags: '-h, --help', help: 'show this help' };
const TAKE_A_STACK = ['/stack/select', '/stack/remove', '/stack/diff'];

const spellingsOf = ({ flags }: FlagSpec): string[] => flags.split(/[ ,]+/).filter((word) => word.startsWith('-'));
const placeholderOf = (usage: string): string | undefined => /[<[]([\w=]+)/.exec(usage)?.[1];
const nameOf = ({ usage }: CommandSpec): string => usage.split(' ', 1)[0] ?? '';

export function completionTable(
  all: readonly CommandSpec[],
  common: readonly FlagSpec[],
  choices: Choices,
): CompletionTable {
  const commands: CommandRow[] = [];
  const values = new Map<string, Offer>();

  const offerFor = (placeholder = ''): Offer => {
    if (placeholder === 'folder') return 'folders';
    return placeholder.startsWith('file') ? 'files' : (choices[placeholder] ?? []);
  };
  const add = (path: string, own: readonly FlagSpec[], next: Offer): void => {
    const specs = [...own, ...common, HELP];
    const flags = specs.flatMap((flag) => spellingsOf(flag).map((text) => ({ text, help: flag.help })));
    commands.push({ path, flags, next });
    for (const flag of specs.filter((one) => placeholderOf(one.flags))) {
      const offer = spellingsOf(flag).some((one) => one === '--stack' || one === '--copy')
        ? 'stacks'
        : offerFor(placeholderOf(flag.flags));
      for (const spelling of spellingsOf(flag)) values.set(spelling, offer);
    }
  };
  const addGroup = (parent: string, specs: readonly CommandSpec[], own: readonly FlagSpec[] = []): void => {
    const names = specs.map((spec) => ({ text: nameOf(spec), help: spec.help }));
    add(parent || '/', own, names);
    for (const spec of specs) {
      const path = `${parent}/${nameOf(spec)}`;
      if ('commands' in spec) addGroup(path, spec.commands, spec.flags);
      else add(path, spec.flags ?? [], TAKE_A_STACK.includes(path) ? 'stacks' : offerFor(placeholderOf(spec.usage)));
    }
  };
  addGroup('', all);
  return { commands, values };
}
