import { NAME_PATTERN } from '../../core/address.js';
import type { Diagnostic } from '../../core/diagnostic.js';
import type { ProjectFiles } from '../../core/files.js';
import { nearest } from '../../core/spelling.js';
import { loadSections } from '../load-sections.js';
import { entryOf } from '../node.js';
import { readEntries, readText } from '../shape.js';
import type { ProgramIdentity } from './program.js';

const KEYS = ['name', 'state'];

/** Reads `name` and `state`, whatever else is wrong with the program. */
export function readProgramIdentity(files: ProjectFiles, path: string): ProgramIdentity {
  const { root, diagnostics } = loadSections(files, path, KEYS);
  const doubts: Diagnostic[] = [...diagnostics];
  const entries = readEntries(root, path, doubts) ?? [];
  // An invalid name is still enough to tell a copied project from the original.
  const name = readText(entryOf(root, 'name')?.value, 'name', doubts)?.text;
  const state = readText(entryOf(root, 'state')?.value, 'state', doubts);
  const misspelt = entries.some(({ key }) => !KEYS.includes(key) && nearest(key, KEYS) !== undefined);
  return { name, state, sure: NAME_PATTERN.test(name ?? '') && doubts.length === 0 && !misspelt };
}
