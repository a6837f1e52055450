/** Finds the file that a git address names, at the commit that drystone.lock pins. */
import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { error, Failure } from '../core/diagnostic.js';
import { didYouMean, listWords } from '../core/spelling.js';
import { CHECKOUTS } from '../plugin/plugin-loader.js';
import type { Answer } from '../plugin/provider-contract.js';
import { fetchCommit, listRefs, type Remote } from './git/fetch-commit.js';
import { parseGitAddress, type GitAddress } from './git/git-address.js';
import { isCommit, pinCommit, readPins } from './terraform/install/lock-file.js';

export interface CheckoutRequest extends Omit<Remote, 'repository'> {
  readonly progress?: ((message: string) => void) | undefined;
  /** `check` asks the repository even if the commit is here. `upgrade` also pins what the version names now. */
  readonly mode?: 'check' | 'upgrade' | undefined;
}

export interface Checkout extends Omit<GitAddress, 'file'> {
  /** An absolute path. */
  readonly file: string;
  readonly commit: string;
  /** The commit that was pinned before, if that was another. */
  readonly previous: string | undefined;
}

const UPGRADE = 'To take what it names now, run: drystone component install --upgrade';
const short = (commit: string): string => commit.slice(0, 12);

function unknownVersion({ repository, version }: GitAddress, refs: ReadonlyMap<string, string>): Failure {
  const names = Array.from(refs.keys(), (name) => name.replace(/^refs\/\w+\//, ''));
  const some = names.sort(new Intl.Collator('en', { numeric: true }).compare).slice(-5);
  const hint = didYouMean(version, names) ?? `It has ${listWords(some) || 'none'}. A commit is written in full.`;
  return new Failure(error('git-error', `${repository} has no tag or branch ${version}`, { hint }));
}

/** The pinned commit wins. A branch is expected to move, and a tag is not. */
async function chooseCommit(
  address: GitAddress,
  pinned: string | undefined,
  request: CheckoutRequest,
): Promise<string> {
  const { repository, version } = address;
  if (isCommit(version)) return version;
  const refs = await listRefs({ ...request, repository });
  const tagged = refs.get(`refs/tags/${version}`);
  if (pinned && tagged && tagged !== pinned) {
    request.progress?.(
      `Warning: the tag ${version} of ${repository} has been moved to ${short(tagged)}. ` +
        `Drystone keeps to ${short(pinned)}, which drystone.lock pins. ${UPGRADE}`,
    );
  }
  const commit = pinned ?? tagged ?? refs.get(`refs/heads/${version}`);
  if (!commit) throw unknownVersion(address, refs);
  return commit;
}

async function find(source: string, request: CheckoutRequest): Promise<Checkout> {
  const { dir, env, mode, progress } = request;
  const address = parseGitAddress(source);
  const { repository, version } = address;
  const key = `${repository}?version=${version}`;
  const locked = readPins(dir).get(key);
  const folderOf = (commit: string): string => join(dir, CHECKOUTS, commit);

  let commit = mode === 'upgrade' ? undefined : locked;
  if (mode || !commit || !existsSync(folderOf(commit))) {
    if (env['DRYSTONE_OFFLINE']) {
      const message = `${version} of ${repository} has not been fetched, and this command works offline`;
      throw new Failure(
        error('git-error', message, { hint: 'A preview fetches it, and so does: drystone component install' }),
      );
    }
    commit = await chooseCommit(address, commit, request);
  }
  if (!existsSync(folderOf(commit))) {
    progress?.(`Fetching ${version} of ${repository}`);
    if (!(await fetchCommit({ repository, dir, env }, commit, folderOf(commit)))) {
      const hint = isCommit(version) ? 'Check the version.' : `drystone.lock pins it for ${version}. ${UPGRADE}`;
      throw new Failure(error('git-error', `${repository} has no commit ${short(commit)}`, { hint }));
    }
  }

  const file = join(folderOf(commit), address.file);
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) {
    const hint = "After // comes the path of the component's file, from the top of the repository.";
    throw new Failure(error('plugin-not-found', `${version} of ${repository} has no file ${address.file}`, { hint }));
  }
  if (commit !== locked) pinCommit(dir, key, commit);
  return { repository, version, file, commit, previous: locked === commit ? undefined : locked };
}

/** Callers await one call before the next, so that two files of one version come from one commit. */
export async function checkOut(source: string, request: CheckoutRequest): Promise<Answer<Checkout>> {
  try {
    return { ok: true, value: await find(source, request) };
  } catch (thrown) {
    if (thrown instanceof Failure) return { ok: false, problems: thrown.diagnostics };
    if (!(thrown instanceof Error && 'syscall' in thrown)) throw thrown;
    const message = `a component from git cannot be stored in ${CHECKOUTS}: ${thrown.message}`;
    return {
      ok: false,
      problems: [{ code: 'cannot-write', message, hint: 'Check the permissions and the free space.' }],
    };
  }
}
