/** Drystone's own files, which no archive holds: they contain secrets or the key to them, and change with each run. */
import { closeSync, openSync, readSync } from 'node:fs';
import { join, parse } from 'node:path';
import { decodeText } from '../../core/text.js';
import type { JsonObject } from '../../core/value.js';
import type { ProjectFiles } from '../../core/files.js';
import { programFromData, readProgram, readStackSettings, stackFromData } from '../../language/index.js';
import { realPathOf } from '../../plugin/real-path.js';
import type { Environment } from '../../core/environment.js';
import { keyFilePath, userConfigFolder } from '../../secrets/key-file.js';
import { looksLikeAddress } from '../../state/index.js';
import { projectFiles } from '../project-files.js';
import { namesIn } from '../project-folder.js';
import { stateLocation, type StateSetting } from '../state-location.js';

/** The start of a key file, or of a checksummed line, as in a saved plan, a snapshot or a journal. */
const OWN_START = /^\s*(?:drystone-key-v\d+ [\w-]{43}|v\d+ [\da-f]{16} [{[])/;

interface Handle {
  readonly dir: string;
  readonly program: string | JsonObject;
  readonly env: Environment;
  readonly name?: string;
  readonly stack?: string | JsonObject;
}

/** The real paths of the key file, of the saved logins, of each stack's file and those that it extends, and of each stack's state folder. */
export function ownPaths({ dir, program, env, name, stack }: Handle): string[] {
  const paths = [keyFilePath(env), join(userConfigFolder(env), 'logins')];
  // These reads are not the plan's, so a saved plan does not depend on other stacks' files.
  const files = projectFiles(dir);
  const noting: ProjectFiles = {
    ...files,
    read(path, maxBytes) {
      paths.push(path);
      return files.read(path, maxBytes);
    },
  };
  const shared = (typeof program === 'string' ? readProgram(files, program) : programFromData(files, program)).value;
  const addState = (stackName: string, own: StateSetting | undefined): void => {
    const setting = own ?? shared.state;
    if (!setting || looksLikeAddress(setting.text.replace(/^file:\/\//i, ''))) return;
    const location = stateLocation(setting, stackName);
    if ('folder' in location) paths.push(location.folder);
  };
  for (const file of namesIn(join(dir, 'stacks'))) {
    if (/\.ya?ml$/i.test(file)) addState(parse(file).name, readStackSettings(noting, `stacks/${file}`).value.state);
  }
  if (name !== undefined && typeof stack === 'object') addState(name, stackFromData(noting, stack).value.state);
  return paths.map((path) => realPathOf(dir, path));
}

/** Tells the files that no setting names, such as a saved plan, another key, or the state of a removed stack. */
export function hasOwnFormat(file: string): boolean {
  const start = Buffer.alloc(256);
  const descriptor = openSync(file, 'r');
  try {
    return OWN_START.test(decodeText(start.subarray(0, readSync(descriptor, start))).text);
  } finally {
    closeSync(descriptor);
  }
}
