/** What someone has changed in a settings form, and what each setting is with and without that. */
import { useEffect } from 'react';
import { declarationOf, holdsSecret, type Declaration } from '../../core/declaration.js';
import { listWords } from '../../core/spelling.js';
import { fieldOf, identical, type Json } from '../../core/value.js';
import type { ProgramOutline } from '../../jobs/protocol.js';
import type { Settings, SettingsEdit } from '../../server/settings/settings.js';
import type { Entry } from '../../server/settings/values.js';
import { useDraft } from '../shared/draft.js';
import { notifyFailure } from '../shared/notices.js';
import { hasProblem, labelOf } from './rules.js';

export interface Edit {
  /** Left out, the setting is removed from the server, and what the program's files say counts again. */
  readonly value?: Json | undefined;
  readonly secret?: boolean;
  /** The version of the settings that the editor saw. */
  readonly version: number;
  /** The run that carries it. */
  readonly run?: number | undefined;
}

export type Edits = Readonly<Record<string, Edit>>;

export const NO_SETTINGS: Settings = { version: 0, values: {} };

export interface Setting {
  readonly name: string;
  /** Undefined for one that the server keeps, but the program does not declare. */
  readonly declaration: Declaration | undefined;
  readonly secret: boolean;
  /** What the server keeps. It wins over `inherited`. */
  readonly saved: Entry | undefined;
  /** From the stack's file, an environment or the default. */
  readonly inherited: ProgramOutline['values'][string] | undefined;
  readonly edit: Edit | undefined;
  /** With the edit. A secret has only what has just been typed. */
  readonly value: Json | undefined;
  /** It has a secret value that the form cannot show. */
  readonly isHidden: boolean;
}

/** Someone else may have made the same change. */
function changesNothing({ value, secret }: Edit, saved: Entry | undefined, inherited: Setting['inherited']): boolean {
  if (value === undefined) return saved === undefined;
  return !secret && identical(value, (saved ?? inherited)?.value);
}

export function settingsOf(outline: ProgramOutline, { values }: Settings, edits: Edits): Setting[] {
  const names = new Set([outline.config, values, edits].flatMap((part) => Object.keys(part)));
  return [...names].map((name) => {
    const declared = fieldOf(outline.config, name);
    const [saved, inherited, given] = [fieldOf(values, name), fieldOf(outline.values, name), fieldOf(edits, name)];
    const secret = holdsSecret(declared) || [saved, inherited, given].some((one) => one?.secret);
    const edit = given && !changesNothing(given, saved, inherited) ? given : undefined;
    const kept = edit ? inherited : (saved ?? inherited);
    const value = edit?.value ?? (secret ? undefined : kept?.value);
    const declaration = declared === undefined ? undefined : declarationOf(declared);
    return {
      name,
      declaration,
      secret,
      saved,
      inherited,
      edit,
      value,
      isHidden: secret && value === undefined && !!kept,
    };
  });
}

export const isFaulty = ({ declaration, value, isHidden }: Setting): boolean =>
  declaration !== undefined && !isHidden && hasProblem(value, declaration);

/** As the API takes it. */
export function settingsEditOf(settings: readonly Setting[]): Required<Omit<SettingsEdit, 'version'>> {
  const set = settings.flatMap(({ name, secret, edit }): [string, Entry][] =>
    edit?.value === undefined ? [] : [[name, { value: edit.value, ...(secret && { secret }) }]],
  );
  const removed = settings.filter(({ edit }) => edit && edit.value === undefined);
  return { set: Object.fromEntries(set), remove: removed.map(({ name }) => name) };
}

/** Undefined takes the edit back. */
export function withEdit(edits: Edits, name: string, edit: Edit | undefined): Edits {
  const others = Object.entries(edits).filter(([other]) => other !== name);
  return Object.fromEntries(edit ? [...others, [name, edit]] : others);
}

/** Edits that outlast a reload and an expired sign-in. Those of secrets are kept in memory only, and a notice tells of their loss. */
export function useEdits(name: string): [Edits, (edits: Edits) => void] {
  const [plain, setPlain] = useDraft<Edits>(name, {});
  const [secrets, setSecrets] = useDraft<Edits>(`${name} secrets`, {}, { secret: true });
  const [unsent, setUnsent] = useDraft<string[]>(`${name} names of secrets`, []);
  useEffect(() => {
    const lost = unsent.filter((one) => !Object.hasOwn(secrets, one));
    if (lost.length === 0) return;
    setUnsent([]);
    notifyFailure(new Error(`type ${listWords(lost.map(labelOf))} again, since a reload does not keep secrets`));
  });
  function set(edits: Edits): void {
    const entries = Object.entries(edits);
    setUnsent(entries.filter(([, { secret, run }]) => secret && run === undefined).map(([one]) => one));
    setPlain(Object.fromEntries(entries.filter(([, { secret }]) => !secret)));
    setSecrets(Object.fromEntries(entries.filter(([, { secret }]) => secret)));
  }
  return [{ ...plain, ...secrets }, set];
}
