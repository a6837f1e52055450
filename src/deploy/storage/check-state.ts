/** Refuses a state that is missing, has moved, or belongs to another stack than the stack file describes. */
import { error, Failure } from '../../core/diagnostic.js';
import type { StackSettings } from '../../language/stack/stack-file.js';
import { DEFAULT_LOCATION, localFolder } from '../../project/state-location.js';
import type { StackHandle } from '../../project/workspace.js';
import { holdsResources, type State } from '../../state/index.js';

interface FoundState {
  readonly handle: StackHandle;
  readonly settings: StackSettings;
  /** The setting `state`, as it is noted in the stack file. */
  readonly place: string;
  /** Where this stack's state is, for messages. */
  readonly location: string;
  readonly state: State;
  /** The state in `.drystone`, which is `state` itself unless the setting names another place. */
  readonly local: State;
  readonly hasOtherName: boolean;
}

export function checkState({ handle, settings, place, location, state, local, hasOtherName }: FoundState): void {
  const { name } = handle;
  const { sandbox, sandboxSpan, deployed } = settings;
  const { identity } = state;
  if ((sandbox && deployed) || (holdsResources(local) && local.identity?.sandbox === !sandbox)) {
    const message = sandbox
      ? `the stack ${name} holds real resources, so it cannot become a sandbox`
      : `the stack ${name} holds sandbox resources, so it cannot leave the sandbox`;
    const hint = `Set sandbox back to ${!sandbox} and run drystone destroy first, or use another stack.`;
    throw new Failure(error('sandbox-switched', message, { hint, span: sandboxSpan ?? deployed?.span }));
  }

  if (identity?.movedTo !== undefined) {
    const hint = `Get the newest ${typeof handle.stack === 'string' ? handle.stack : 'settings'}, or set state to that place.`;
    throw new Failure(
      error('state-missing', `the state of the stack ${name} has moved to ${identity.movedTo}`, { hint }),
    );
  }
  if (deployed && deployed.id !== identity?.lineage) {
    const cause = identity ? `${location} holds another state` : `its state is not in ${location}`;
    const remedy =
      deployed.state === place
        ? 'Copy that folder from the computer that deployed it, or from a backup.'
        : `It was kept in ${deployed.state}: set state back to that. From there, "drystone state migrate" can move it.`;
    const hint = `Going on would lose track of what exists. ${remedy} Only if nothing of this stack exists, or this file is a copy of another stack's, remove its deployed section.`;
    throw new Failure(
      error('state-missing', `the stack ${name} has been deployed, but ${cause}`, { hint, span: deployed.span }),
    );
  }

  if (identity && holdsResources(state) && hasOtherName) {
    const message = `the state in ${location} belongs to ${identity.project} / ${identity.stack}`;
    const ifCopy =
      place === DEFAULT_LOCATION
        ? `run: drystone state detach --stack ${name}`
        : 'give it a place of its own with the setting state, and remove its deployed section.';
    const hint = `If it has only been renamed, run: drystone state rename --stack ${name}\nIf this is a copy and the original is still in use, ${ifCopy}`;
    throw new Failure(error('state-mismatch', message, { hint }));
  }
  if (!identity && holdsResources(local) && local !== state) {
    const message = `the stack ${name} has resources in ${localFolder(name)}, but its state is now to be in ${location}`;
    throw new Failure(
      error('state-missing', message, {
        hint: 'Remove the setting state. After that, "drystone state migrate" can move the state to the new place.',
      }),
    );
  }
}
