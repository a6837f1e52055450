import type { Evaluated } from '../core/graph.js';
import { readStack, stackFromData, type StackFile } from '../language/index.js';
import type { Session } from './session.js';

export function stackFileOf({ handle: { stack }, files }: Session): Evaluated<StackFile> {
  return typeof stack === 'string' ? readStack(files, stack) : stackFromData(files, stack);
}
