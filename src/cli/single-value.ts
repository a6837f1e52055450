import { SECRET_TEXT, type Json } from '../core/value.js';
import { escapeBlock, safeJson } from '../ui/escape.js';
import type { Context } from './context.js';
import { valueOutcome, type Outcome } from './outcome.js';
import { say } from './say.js';

/** Prints a string unchanged to a pipe, and escaped to a terminal. Any other value is printed as JSON. */
export function singleValue({ terminal, flags }: Context, value: Json): Outcome {
  if (value === SECRET_TEXT && !flags.showSecrets && !flags.json && !flags.events) {
    say(terminal.stderr, 'note: This value is secret. Add --show-secrets to print it.\n');
  }
  if (typeof value !== 'string') return valueOutcome(value, `${safeJson(value, 2)}\n`);
  return valueOutcome(value, `${terminal.stdout.isTerminal ? escapeBlock(value) : value}\n`);
}
