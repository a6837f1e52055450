import { fitText } from '../ui/fit-text.js';
import type { Channel } from './terminal.js';

/** Writes a message, wrapped to the terminal's width. Do not use it for data, which a line break would change. */
export function say(channel: Channel, text: string): void {
  channel.write(fitText(text, channel.columns));
}
