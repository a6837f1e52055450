/** What a command with `--remote` asks the server to do. */
import { readFileSync } from 'node:fs';
import { messageOf } from '../../core/diagnostic.js';
import { decodeText } from '../../core/text.js';
import type { Work } from '../../jobs/protocol.js';
import { CommandError } from '../command-error.js';
import type { Context } from '../context.js';
import type { Flags } from '../flags.js';

const SAVED_PLAN = 'The server saves the plan of each run itself.';
const LEAVE_OUT = 'Leave it out.';

function refuseLocalFlags(flags: Flags): void {
  const local: [isGiven: unknown, flag: string, hint: string][] = [
    [flags.config, '--config', "Put the value into the stack file, or into the stack's settings on the server."],
    [flags.plan, '--plan', SAVED_PLAN],
    [flags.out, '--out', SAVED_PLAN],
    [flags.destroy, '--destroy', 'Run drystone destroy --remote, which shows its plan before it asks.'],
    [flags.showSecrets, '--show-secrets', "A run's report holds no secrets."],
    [flags.provider, '--provider', 'Name an address.'],
    [flags.refresh === false, '--no-refresh', LEAVE_OUT],
    [flags.parallel, '--parallel', LEAVE_OUT],
    [flags.markdown && (flags.json || flags.events), '--markdown with --json or --events', LEAVE_OUT],
  ];
  const [, flag, hint] = local.find(([isGiven]) => isGiven) ?? [];
  if (flag) throw new CommandError('usage', `${flag} cannot be used with --remote`, hint);
}

function readExport(path: string): string {
  try {
    return decodeText(readFileSync(path)).text;
  } catch (thrown) {
    throw new CommandError('usage', `${path} cannot be read: ${messageOf(thrown)}`, 'Check the path.');
  }
}

/** `command` is the last word of its name. */
export function workOf(command: string, { flags, args }: Context): Work {
  refuseLocalFlags(flags);
  const [first = '', second = ''] = args;
  const { target: targets, exclude, replace, keepGoing, force } = flags;
  if (!first && (command === 'forget' || command === 'restore'))
    throw new CommandError('usage', `drystone state ${command} --remote needs to be told what to ${command}`);
  const operation = 'edit-state';
  switch (command) {
    case 'preview':
    case 'up':
    case 'destroy':
      return { operation: command, targets, exclude, replace, keepGoing };
    case 'drift':
    case 'refresh':
      return { operation: command };
    case 'adopt':
      return { operation, edit: command, address: first, id: second };
    case 'forget':
      return { operation, edit: command, address: first };
    case 'move':
      return { operation, edit: command, from: first, to: second };
    case 'restore':
      return { operation, edit: command, snapshot: first };
    case 'import':
      return { operation, edit: command, state: readExport(first), force };
    case 'migrate':
      return { operation: command, place: first };
    case 'rotate':
      if (!first) return { operation: 'rotate-key' };
      throw new CommandError('usage', 'a run cannot change where the key comes from', 'Leave out the source.');
    default:
      throw new Error(`the command ${command} cannot run on a server`);
  }
}
