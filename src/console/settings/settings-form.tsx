/** A form that is drawn from a program's config declarations. */
import './settings.css';
import { Anchor, Badge, Input, Text } from '@mantine/core';
import { useRef, type ReactNode } from 'react';
import { isRequired, typeOf } from '../../core/declaration.js';
import { fieldOf, identical, type Json } from '../../core/value.js';
import type { ProgramOutline } from '../../jobs/protocol.js';
import type { Settings } from '../../server/settings/settings.js';
import { NO_SETTINGS, settingsOf, withEdit, type Edits, type Setting } from './edits.js';
import { inWords, labelOf } from './rules.js';
import { ValueInput } from './value-input.js';

export interface SettingsFormProps {
  readonly outline: ProgramOutline;
  /** What the server keeps for the stack. Left out for a new one. */
  readonly settings?: Settings;
  /** From `useEdits`. `settingsEditOf(settingsOf(...))` gives them as the API takes them, and `isFaulty` checks one. */
  readonly edits: Edits;
  /** Left out, the values are only shown. */
  readonly onChange?: ((edits: Edits) => void) | undefined;
  /** The settings that can be changed. All if left out. */
  readonly open?: readonly string[] | undefined;
  /** By name: what the server has found wrong. */
  readonly errors?: Readonly<Record<string, string>>;
  /** It does not yet point out what has been left empty. */
  readonly quiet?: boolean;
  /** More to show below one setting. */
  readonly below?: (setting: Setting) => ReactNode;
}

interface RowProps extends Pick<SettingsFormProps, 'quiet'> {
  readonly setting: Setting;
  readonly error: string | undefined;
  /** Undefined takes the edit back. */
  readonly edit: ((edit: { readonly value?: Json | undefined } | undefined) => void) | undefined;
  readonly children: ReactNode;
}

const placeOf = ({ origin }: NonNullable<Setting['inherited']>): string =>
  origin === 'default'
    ? "the program's default"
    : origin === 'template' || origin.startsWith('environment ')
      ? `the ${origin}`
      : `the file ${origin}`;

function originOf({ declaration, saved, inherited, edit, secret }: Setting): string {
  const before = saved ?? inherited;
  if (edit && edit.value === undefined)
    return inherited ? `Goes back to ${placeOf(inherited)}.` : 'It will be removed.';
  if (edit)
    return !before ? 'It had no value.' : secret ? 'It replaces the secret.' : `It was “${inWords(before.value)}”.`;
  if (!declaration) return 'The program does not use this setting.';
  if (saved) return 'Set here.';
  if (!inherited) return 'Not set.';
  return inherited.origin === 'default' ? "The program's default." : `From ${placeOf(inherited)}.`;
}

/** What removing the server's value leads to. Undefined if the setting would then lack one. */
function wayBack({ declaration, inherited, secret }: Setting): string | undefined {
  if (inherited) return `Go back to ${placeOf(inherited)}${secret ? '' : ` (${inWords(inherited.value)})`}`;
  return declaration && isRequired(declaration) ? undefined : 'Remove';
}

function Row({ setting, error, edit, quiet, children }: RowProps): ReactNode {
  const { name, declaration, secret, saved, inherited, value, isHidden } = setting;
  const row = useRef<HTMLDivElement>(null);
  const label = labelOf(name);
  const back = saved && !setting.edit && wayBack(setting);
  const isWhole = declaration !== undefined && ['list', 'map', 'object'].includes(typeOf(declaration));

  function change(next: Json | undefined): void {
    const isEmpty = next === undefined || next === '';
    if (secret && (isEmpty || identical(next, {}))) return edit?.(undefined);
    edit?.({ value: isEmpty && !inherited && declaration?.optional ? undefined : next });
  }
  /** The link that was pressed goes away, so the focus moves to the input. */
  const press = (next: Parameters<NonNullable<RowProps['edit']>>[0]) => (): void => {
    edit?.(next);
    row.current?.querySelector<HTMLElement>('input, textarea, select')?.focus();
  };

  return (
    <div ref={row} className="setting" data-edited={setting.edit ? '' : undefined}>
      {edit && declaration ? (
        <ValueInput
          label={label}
          declaration={declaration}
          value={value}
          onChange={change}
          error={error}
          secret={secret && (declaration.secret || !declaration.fields || !isWhole)}
          quiet={quiet || isHidden}
          placeholder={isHidden ? 'Type a new secret to replace it' : undefined}
        />
      ) : (
        <Input.Wrapper label={label} labelElement="div" description={declaration?.description}>
          <Text className="setting-value">{isHidden || (secret && value) ? 'A secret' : inWords(value)}</Text>
        </Input.Wrapper>
      )}
      <div className="setting-origin">
        {setting.edit && <Badge>Changed</Badge>}
        <span>
          {originOf(setting)}
          {isHidden && ' A secret is never shown again.'}
          {secret && isWhole && edit && (saved ?? inherited) && ' To change a part of it, enter all of it.'}
        </span>
        {edit && setting.edit && (
          <Anchor
            component="button"
            type="button"
            inherit
            aria-label={`Undo the change to ${label}`}
            onClick={press(undefined)}
          >
            Undo
          </Anchor>
        )}
        {edit && back && (
          <Anchor component="button" type="button" inherit aria-label={`${back}: ${label}`} onClick={press({})}>
            {back}
          </Anchor>
        )}
      </div>
      {children}
    </div>
  );
}

export function SettingsForm({
  outline,
  settings = NO_SETTINGS,
  edits,
  onChange,
  open,
  errors = {},
  quiet,
  below,
}: SettingsFormProps): ReactNode {
  const editOf = ({ name, secret, edit: old }: Setting): RowProps['edit'] =>
    onChange &&
    ((edit) => {
      // An edit that goes on keeps its version, so that a change by someone else meanwhile is still noticed.
      const version = old?.version ?? settings.version;
      onChange(withEdit(edits, name, edit && { ...edit, secret: secret && edit.value !== undefined, version }));
    });
  const all = settingsOf(outline, settings, edits);
  if (all.length === 0)
    return <Text c="dimmed">This program has no settings. Its author can add some under "config".</Text>;
  return (
    <div className={onChange ? undefined : 'settings-shown'}>
      {all.map((setting) => (
        <Row
          key={setting.name}
          setting={setting}
          error={fieldOf(errors, setting.name)}
          edit={open?.includes(setting.name) === false ? undefined : editOf(setting)}
          quiet={quiet}
        >
          {open?.includes(setting.name) === false && <div className="setting-origin">The template fixes this one.</div>}
          {below?.(setting)}
        </Row>
      ))}
    </div>
  );
}
