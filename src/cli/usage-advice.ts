/** Works out what a wrong command line was meant to say. The advice never repeats a word that may be a secret. */
import { distance, listWords, nearest } from '../core/spelling.js';
import { COMMANDS, COMMON_FLAGS, type CommandSpec } from './command-table.js';
import {
  DESTRUCTIVE,
  FLAG_ADVICE,
  OTHER_COMMANDS,
  OTHER_FLAGS,
  OTHER_TOOLS,
  USUAL_STACK_NAME,
} from './command-words.js';

export interface TypedLine {
  readonly argv: readonly string[];
  /** The command that was recognised, such as `drystone stack init`. */
  readonly name: string;
  /** The words after that command, without the flags that were recognised. */
  readonly args: readonly string[];
}

export interface Advice {
  readonly message: string;
  readonly hint: string;
}

const DASHES = /[\u2010-\u2015\u2212\ufe58\ufe63\uff0d]/g;
const CLOSING_QUOTE = /[“”‘’»]$/;
const PLAIN_WORD = /^[\w./:-]+$/;

const nameOf = ({ usage }: CommandSpec): string => usage.replace(/ .*/, '');
const commandsIn = (spec: CommandSpec | undefined): readonly CommandSpec[] =>
  spec && 'commands' in spec ? spec.commands : [];

function specOf(name: string): CommandSpec | undefined {
  const [, first, second] = name.split(' ');
  const top = COMMANDS.find((spec) => nameOf(spec) === first);
  return second === undefined ? top : commandsIn(top).find((spec) => nameOf(spec) === second);
}

function takesFreeText({ name }: TypedLine): boolean {
  const spec = specOf(name);
  return spec !== undefined && 'freeText' in spec;
}

/** The long flags of a command, without their dashes, and whether each needs a value. */
function flagsOf(name: string): Map<string, boolean> {
  const spec = specOf(name);
  const all = [...COMMON_FLAGS, ...(spec && 'flags' in spec ? (spec.flags ?? []) : []), { flags: '--help' }];
  return new Map(all.map(({ flags }) => [/--([\w-]+)/.exec(flags)?.[1] ?? '', flags.includes('<')]));
}

/** A destructive word is offered only for a slip of one letter. */
function misspelt(word: string, candidates: readonly string[]): string | undefined {
  const isSlip = (name: string): boolean => word.length > 2 && word[0] === name[0] && distance(word, name) <= 1;
  const safe = candidates.filter((name) => !DESTRUCTIVE.has(name) || word === name || isSlip(name));
  const completions = safe.filter((name) => word.length > 2 && name.startsWith(word));
  return nearest(word, safe) ?? (completions.length === 1 ? completions[0] : undefined);
}

/** The whole line with `wrong` replaced. If the line may hold a secret or needs quotes, only the replacement. */
function corrected(line: TypedLine, wrong: readonly string[], right: string): string {
  const at = line.argv.findLastIndex((_, start) => wrong.every((word, index) => line.argv[start + index] === word));
  const [before, after] = [line.argv.slice(0, at), line.argv.slice(at + wrong.length)];
  const others = [...before, ...after];
  const isPlain = others.every((word) => PLAIN_WORD.test(word) && word !== '--config');
  if (at < 0 || !isPlain || takesFreeText(line)) return right;
  return ['drystone', ...before, right, ...after].join(' ');
}

/**
 * Finds a flag with the wrong dashes, or a value in curly quotes. Such a line may parse, with another meaning:
 * `-sandbox` reads as `-s andbox`, and `–secret` as a value.
 */
export function wrongPunctuation(line: TypedLine): Advice | undefined {
  const flags = flagsOf(line.name);
  const words = line.argv.includes('--') ? line.argv.slice(0, line.argv.indexOf('--')) : line.argv;
  for (const [index, word] of words.entries()) {
    const isMessage = ['-m', '--message'].includes(words[index - 1] ?? '');
    const plain = word.replace(DASHES, '-');
    const [, dashes, flag = '', value] = /^(-+)([a-z][a-z-]*)(=.*)?$/s.exec(plain) ?? [];
    const right = flag.length === 1 ? `-${flag}` : `--${flag}`;
    const isKnown = flags.has(flag) || (/^[sym]$/.test(flag) && !takesFreeText(line));
    const isValue = isMessage || (takesFreeText(line) && word === plain && line.args.includes(word));
    if (dashes && isKnown && !isValue && !word.startsWith(right)) {
      const typed = word.replace(/=.*/s, '');
      const fault = plain.startsWith(typed)
        ? 'the wrong number of dashes'
        : 'a long dash, as a word processor writes it';
      const fixed = value === undefined ? corrected(line, [word], right) : `${right}=...`;
      return { message: `${typed} has ${fault}`, hint: `Type it like this: ${fixed}` };
    }
    const isQuoted = /^[“„‘«]/.test(word) && words.slice(index).some((later) => CLOSING_QUOTE.test(later));
    if (isQuoted && !(isMessage && CLOSING_QUOTE.test(word))) {
      const hint = 'Type straight quotes (") in their place. If they are part of the value, put -- before it.';
      return { message: `${line.name} was given curly quotes, as a word processor writes them`, hint };
    }
  }
  return undefined;
}

const mayRemove = (advice: string): boolean => /destroy|remove|forget|import|unlock|replace/.test(advice);

export function commandAdvice(line: TypedLine, typed: string): string {
  const { name, args } = line;
  const word = typed.toLowerCase();
  const next = args[args.indexOf(typed) + 1] ?? '';
  const isTop = name === 'drystone';
  const names = (isTop ? COMMANDS : commandsIn(specOf(name))).map(nameOf);

  if (isTop && OTHER_TOOLS.test(word) && next) {
    const rest = names.includes(next) ? '' : `\n${commandAdvice({ ...line, args: args.slice(1) }, next)}`;
    return `Leave out the word "${typed}".${rest}`;
  }
  if (isTop && USUAL_STACK_NAME.test(word) && names.includes(next)) {
    return `To choose a stack, write: ${corrected(line, [typed, next], `${next} --stack ${typed}`)}`;
  }
  // As in `list stacks`, `create stack` and `stacks list`.
  for (const [noun, verb] of isTop ? [[next, word] as const, [word, next] as const] : []) {
    const group = COMMANDS.find(
      (spec) => 'commands' in spec && [noun, `${noun}s`, noun.slice(0, -1)].includes(spec.usage),
    );
    if (!group) continue;
    const command = commandsIn(group).find((spec) => nameOf(spec) === verb);
    if (command) return `Did you mean: drystone ${group.usage} ${verb}`;
    const advice = OTHER_COMMANDS[`drystone ${group.usage}`]?.get(verb);
    if (advice) return advice;
  }
  const known = OTHER_COMMANDS[name]?.get(word);
  if (known) return USUAL_STACK_NAME.test(next) && isTop ? `${known}\nFor that stack, add --stack ${next}` : known;
  const match = misspelt(word, names);
  if (match) return `Did you mean ${match}?`;
  if (word !== 'help' && flagsOf(name).has(word)) return `It is a flag, so it needs two dashes: --${word}`;
  if (!isTop && COMMANDS.some((spec) => nameOf(spec) === word)) return `It is a command of its own: drystone ${word}`;
  if (USUAL_STACK_NAME.test(word)) {
    return name === 'drystone stack'
      ? `To choose that stack, run: drystone stack select ${typed}`
      : `A stack's name goes after a command, as in: drystone preview --stack ${typed}`;
  }
  const habit = misspelt(
    word,
    [...(OTHER_COMMANDS[name] ?? [])].flatMap(([other, advice]) => (mayRemove(advice) ? [] : other)),
  );
  if (habit && word.length > 3) return OTHER_COMMANDS[name]?.get(habit) ?? '';
  return isTop
    ? 'The usual commands are new, preview, up and watch.'
    : `Choose from ${listWords(names, 'or', Infinity)}.`;
}

export function flagAdvice(line: TypedLine, typed: string): string {
  const flags = flagsOf(line.name);
  const word = typed.replace(/^-+|=.*/gs, '').toLowerCase();
  const ours = OTHER_FLAGS.get(word);
  if (ours && flags.has(ours.slice(2))) return `Here it is called ${ours}.`;
  if (flags.has(word)) return `Did you mean --${word}?`;
  if (line.name === 'drystone destroy' && FLAG_ADVICE.get(word) === FLAG_ADVICE.get('dry-run')) {
    return 'To see what it would do, run: drystone preview --destroy';
  }
  const advice = FLAG_ADVICE.get(word);
  if (advice) return advice;
  if (USUAL_STACK_NAME.test(word)) return `To choose a stack, write: ${corrected(line, [typed], `--stack ${word}`)}`;
  const commands = line.name === 'drystone' ? COMMANDS : commandsIn(specOf(line.name));
  if (commands.some((spec) => nameOf(spec) === word))
    return `It is a command, so it has no dashes: ${line.name} ${word}`;
  const owners = COMMANDS.map(nameOf).filter((command) => flagsOf(`drystone ${command}`).has(word));
  const harmless = owners.filter((command) => command !== 'destroy');
  if (harmless.length > 0) return `It is a flag of ${listWords(harmless)}.`;
  const match = misspelt(word, [...flags.keys()]);
  return match ? `Did you mean --${match}?` : '';
}

const LIST_ADVICE = 'For a list, put brackets and quotes around the items, as in "[a, b, c]".';

/** For `config set` with more words than a name and a value. */
function settingAdvice([name = '', value = '', ...rest]: readonly string[]): string | undefined {
  if (/^\[|,$/.test(value) || rest[0] === ',') return `${LIST_ADVICE} Text with spaces needs only the quotes.`;
  if (USUAL_STACK_NAME.test(name)) return 'The stack goes last: drystone config set NAME VALUE --stack STACK';
  if (/^(?:to|as|is|:)$/.test(value)) return 'Write only the name and the value: drystone config set NAME VALUE';
  if (/^\d+$/.test(value) && /^(?:days?|hours?|[MGT]B|\d{3})$/i.test(rest[0] ?? ''))
    return 'Write a number in digits alone, with no unit and no spaces. Put quotes around text that has spaces.';
  return undefined;
}

/** For the words that are left once the command has all its arguments. */
export function strayWords(line: TypedLine, extra: readonly string[]): Advice {
  const { name, argv } = line;
  const [typed = '', next] = extra;
  const flags = flagsOf(name);
  const [word = '', value] = typed.toLowerCase().split('=');
  const general = {
    message: `${name} was given too many arguments`,
    hint: 'Put quotes around a value that has spaces.',
  };
  // The words may be the rest of a secret or of a message.
  const afterText = argv.slice(0, argv.lastIndexOf(typed)).some((arg) => /^(?:-m|--message|--config)(?:=|$)/.test(arg));
  if (argv.some((arg, at) => arg === '--config' && !argv[at + 1]?.includes('=')))
    return { ...general, hint: 'Join the name and the value with an equals sign: --config NAME=VALUE' };
  if (afterText) return general;
  if (/:\/\/.*@/s.test(extra.join(' '))) return { ...general, hint: 'An address needs its flag before it.' };
  if (takesFreeText(line)) {
    if (line.args[1] === '=') return { ...general, hint: 'Leave out the equals sign.' };
    const setting = name === 'drystone config set' ? settingAdvice(line.args) : undefined;
    if (setting) return { ...general, hint: setting };
    if (name === 'drystone config set' && !flags.has(word) && !USUAL_STACK_NAME.test(typed))
      return { ...general, hint: `${general.hint} ${LIST_ADVICE}` };
    if (extra.length === 1 && USUAL_STACK_NAME.test(typed))
      return { ...general, hint: `To choose a stack, put --stack before its name. ${general.hint}` };
    return flags.has(word) ? { ...general, hint: `A flag starts with two dashes. ${general.hint}` } : general;
  }

  const shown = typed.replace(/=.*/s, '=...');
  const advise = (hint: string): Advice => ({ message: `${name} does not take the word "${shown}"`, hint });
  if (/^[-\u2010-\u2015]+$/.test(typed) || argv[argv.lastIndexOf(typed) - 1] === '--') {
    return advise('Leave out the space between the dashes and the name of the flag.');
  }
  if (name === 'drystone stack init' && !flags.has(word))
    return advise("A stack's name is one word, such as test or eu-prod.");
  const flag = flags.has(word) ? word : word.length > 2 ? OTHER_FLAGS.get(word)?.slice(2) : undefined;
  if (flag !== undefined && flags.has(flag)) {
    const needsValue = flags.get(flag) === true && next === undefined;
    const fixed = value !== undefined || needsValue ? `--${flag} VALUE` : corrected(line, [typed], `--${flag}`);
    return advise(`A flag starts with two dashes: ${fixed}`);
  }
  if (value !== undefined) return advise('To give a config value for this run, write: --config NAME=VALUE');
  if (/^[\u2010-\u2015\u2212]/.test(typed)) {
    return advise(`It starts with a long dash. ${flagAdvice(line, typed.replace(DASHES, '-'))}`.trim());
  }
  if (flags.has('plan') && /plan|\.json$/.test(word)) return advise(`For a saved plan, write: --plan ${typed}`);
  if (/\.ya?ml$|[/\\]|^\.+$/.test(word)) {
    return advise(
      'Drystone finds drystone.yaml by itself. For another folder, add --cwd FOLDER, and for a stack, --stack NAME.',
    );
  }
  const habit = FLAG_ADVICE.has(word) && flagAdvice(line, word);
  if (habit) return advise(habit);

  if (name === 'drystone new') {
    const isSwapped = /^(?:aws|azure|gcp|local)$/.test(word);
    const [template, project] = isSwapped ? [word, line.args[0]] : [line.args[0], typed];
    return advise(`To name the project, write: drystone new ${template} --name ${project}`);
  }
  if (name === 'drystone add' && !USUAL_STACK_NAME.test(typed)) {
    const example = 'drystone add aws:s3:Bucket my-uploads';
    return advise(
      `Give a type and then a name, each without spaces: ${example}\nTo find a type: drystone explain WORD`,
    );
  }

  // As in `up to prod` and `preview prod stack`.
  const stack = extra.find((one) => USUAL_STACK_NAME.test(one));
  const isFiller = (one: string): boolean => one === stack || /^(?:to|in|on|for|the|stack|env|environment)$/.test(one);
  if (argv.some((arg) => /^(?:-s|--stack)/.test(arg)) || name.startsWith('drystone stack')) {
    return advise(`Leave it out. ${general.hint}`);
  }
  if (stack && extra.every(isFiller))
    return advise(`To choose a stack, write: ${corrected(line, extra, `--stack ${stack}`)}`);
  if (extra.length > 1 || !/^[\w.[\]-]+$/.test(typed)) return advise(`Leave it out. ${general.hint}`);
  const asTarget = flags.has('target') ? `\nIf it is a resource, write: --target "${typed}"` : '';
  return advise(`If it is a stack, write: ${corrected(line, [typed], `--stack ${typed}`)}${asTarget}`);
}
