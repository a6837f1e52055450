/** Reads an address such as `git+https://host/org/repo.git//folder/site.yaml?version=v1.2.0`. */
import { error, Failure } from '../../core/diagnostic.js';

export interface GitAddress {
  /** As git takes it. It holds no credentials. */
  readonly repository: string;
  /** From the top of the repository. */
  readonly file: string;
  /** A tag, a branch or a whole commit id. */
  readonly version: string;
}

const EXAMPLE =
  'Write it as git+https://example.com/team/parts.git//site.yaml?version=v1.2.0, or with git+ssh or git+file.';
const ADDRESS =
  /^git\+((?:(?:https|ssh):\/\/(?:\w[\w.-]*@)?[\w[][\w.:[\]-]*|file:\/\/)\/[^?#]+?)\/\/([^?#]+)(?:\?(.*))?$/;
const CREDENTIALS = /^git\+(?:https?:\/\/[^/]*|\w+:\/\/[^/]*:[^/]*)@/;

/** The address is never repeated, since one that is wrong may hold a token anywhere. */
function refusal(message: string, hint = EXAMPLE): Failure {
  return new Failure(error('invalid-value', message, { hint, concealed: true }));
}

export function parseGitAddress(source: string): GitAddress {
  if (CREDENTIALS.test(source)) {
    const hint =
      'Remove all before the @. Git signs in as it does for git clone: through a credential helper, or with an SSH key.';
    throw refusal('a git address cannot hold a login, because the program and drystone.lock are shared', hint);
  }
  const [, repository, file, query] = ADDRESS.exec(source) ?? [];
  if (!repository || !file) throw refusal('this git address needs a repository, then //, then a file in it');
  if (file.split(/[/\\]/).some((step) => step === '..' || step === '')) {
    throw refusal('the file in a git address has to lie inside the repository');
  }
  const version = /^version=(\w[\w./+@-]*)$/.exec(query ?? '')?.[1];
  if (!version) throw refusal('a git address has to end in ?version= and a tag, a branch or a commit');
  return { repository, file, version };
}
