import { fitText } from '../ui/fit-text.js';
import type { Channel } from './terminal.js';

/** Writes whole lines for people, fitted to the terminal. Data is written as it is, since a break would change it. */
export function say(channel: Channel, text: string): void {
  channel.write(fitText(text, channel.columns));
}
