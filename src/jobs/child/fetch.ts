/** The process that fetches a git source. It runs nothing of the program's, and it alone gets git's credentials. */
import { mkdirSync, realpathSync } from 'node:fs';
import { diagnosticsOf } from '../diagnostics.js';
import type { Fetched } from '../messages.js';
import { fetchBranch, type GitSource } from '../source/fetch-branch.js';
import { readInput } from './read-input.js';

const { input } = await readInput<GitSource>();
mkdirSync('source');
const fetched: Fetched = await fetchBranch(input, realpathSync('source'), process.env).then(
  ({ commit, zip }) => ({ commit, zip: zip.toString('base64') }),
  (thrown: unknown) => ({ diagnostics: diagnosticsOf(thrown) }),
);
process.stdout.write(JSON.stringify(fetched), () => process.exit(0));
