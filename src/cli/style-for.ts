import { COLOURED, PLAIN, type Style } from '../ui/style.js';
import type { Flags } from './flags.js';
import type { Channel, Terminal } from './terminal.js';

export function styleFor(channel: Channel, { env }: Terminal, flags: Flags): Style {
  const wanted = flags.color !== false && !env.NO_COLOR && env.TERM !== 'dumb';
  return wanted && channel.isTerminal ? COLOURED : PLAIN;
}
