import { Failure } from '../../core/diagnostic.js';
import { readProgramIdentity } from '../../language/program/read-identity.js';
import { readStackSettings } from '../../language/stack/read-stack.js';
import { loadStack, programOf, type LoadedStack, type LoadOptions } from '../../project/load-stack.js';
import { Session } from '../../project/session.js';
import { stackFileOf } from '../../project/stack-file.js';
import { StackHome } from './stack-home.js';

/** Finds a stack's state with as little of its files as it takes, so that a mistake elsewhere locks nobody out. */
export function findHome(session: Session): StackHome {
  const { files, handle } = session;
  const settings = typeof handle.stack === 'string' ? readStackSettings(files, handle.stack) : stackFileOf(session);
  if (!settings.value.sure) throw new Failure(settings.diagnostics);
  const identity =
    typeof handle.program === 'string'
      ? readProgramIdentity(files, handle.program)
      : { ...programOf(session).value, sure: true };
  const needsProgram = !settings.value.sandbox && !settings.value.state && !settings.value.deployed;
  if (!identity.sure && needsProgram) throw new Failure(programOf(session).diagnostics);

  // If the program cannot say where the state is, the stack file's note can.
  const { deployed } = settings.value;
  const noted = !identity.sure && deployed ? { text: deployed.state, span: deployed.span } : undefined;
  return new StackHome(session, identity.name, identity.state ?? noted, settings.value);
}

/** Loads a stack together with its home, whose keyring decrypts the config. It has no home only after an error. */
export async function loadWithHome(
  session: Session,
  options?: LoadOptions,
): Promise<LoadedStack & { readonly home: StackHome | undefined }> {
  let home: StackHome | undefined;
  const loaded = await loadStack(session, {
    ...options,
    keyringOf(program, stack) {
      home = new StackHome(session, program.name, program.state, stack);
      return home.keyring;
    },
  });
  return { ...loaded, home };
}
