/** The input for one declared value, with inputs inside it for the parts of a list, a map or an object. */
import {
  ActionIcon,
  Button,
  Group,
  Input,
  NativeSelect,
  Stack,
  Switch,
  Text,
  Textarea,
  TextInput,
} from '@mantine/core';
import { Eye, EyeOff, Plus, X } from 'lucide-react';
import { useId, useRef, useState, type ReactNode } from 'react';
import { toChoice } from '../../core/conform-scalars.js';
import { childDeclaration, declarationOf, isRequired, typeOf, type Declaration } from '../../core/declaration.js';
import { fieldOf, identical, type Json } from '../../core/value.js';
import { sentence } from '../shared/words.js';
import { asList, asObject, inWords, labelOf, problemOf, rangeOf } from './rules.js';

export interface ValueInputProps {
  readonly label: string;
  /** The label is for screen readers alone, as for an item of a list. */
  readonly unlabelled?: boolean;
  readonly declaration: Declaration;
  readonly value: Json | undefined;
  /** Undefined leaves the value out. */
  readonly onChange: (value: Json | undefined) => void;
  /** From the plan. The input's own problem comes first. */
  readonly error?: string | undefined;
  /** It does not say that a value is missing. */
  readonly quiet?: boolean;
  readonly secret?: boolean;
  readonly placeholder?: string | undefined;
}

interface Wrapping {
  readonly label?: string;
  readonly 'aria-label'?: string;
  readonly description: string | undefined;
  readonly error: string | undefined;
}

type InputProps = ValueInputProps & { readonly wrapping: Wrapping };

/** A part with no declared type keeps the kind of value that it, or its first sibling, has. */
function partOf(declaration: Declaration, step: string | number, example: Json | undefined): Declaration {
  const part = childDeclaration(declaration, step) ?? {};
  if (typeOf(part) !== 'any') return part;
  return {
    ...part,
    type:
      (typeof example === 'object' && example !== null) || typeof example === 'boolean'
        ? typeOf({ default: example })
        : 'any',
  };
}

function blankOf(declaration: Declaration): Json {
  const blanks: Record<string, Json> = { list: [], map: {}, object: {}, boolean: false };
  return declaration.default ?? blanks[typeOf(declaration)] ?? '';
}

/** Text that is not yet a number in its usual form, such as "1.", stays text, so that the typing can go on. */
const asNumber = (text: string): Json =>
  /^-?[\d.]+$/.test(text) && String(Number(text)) === text ? Number(text) : text;

function Choice({ declaration, value, onChange, wrapping }: InputProps): ReactNode {
  const choices = declaration.allowed ?? [true, false];
  const chosen = value === undefined ? undefined : toChoice(value, choices);
  const index = choices.findIndex((choice) => identical(choice, chosen));
  const named = (choice: Json): string => (typeof choice === 'boolean' ? labelOf(inWords(choice)) : inWords(choice));
  const blank = declaration.default === undefined ? 'Not set' : `${named(declaration.default)} (the default)`;
  const other = value === undefined || value === '' ? (isRequired(declaration) ? 'Choose…' : blank) : inWords(value);
  const first =
    index < 0 ? [{ value: '-1', label: other }] : declaration.optional ? [{ value: '-1', label: blank }] : [];
  return (
    <NativeSelect
      {...wrapping}
      data={[...first, ...choices.map((choice, at) => ({ value: String(at), label: named(choice) }))]}
      value={String(index)}
      onChange={({ target }) => onChange(choices[Number(target.value)])}
    />
  );
}

function YesOrNo({ label, declaration, value = declaration.default, onChange, wrapping }: InputProps): ReactNode {
  const id = useId();
  const isOn = value === true || value === 'true';
  return (
    <Input.Wrapper id={id} label={wrapping.label} description={wrapping.description} error={wrapping.error}>
      <Group gap="xs" my={6}>
        <Switch
          id={id}
          size="md"
          aria-label={label}
          checked={isOn}
          onChange={({ target }) => onChange(target.checked)}
        />
        <Text size="sm" aria-hidden>
          {isOn ? 'Yes' : 'No'}
        </Text>
      </Group>
    </Input.Wrapper>
  );
}

/** A text area, even for a secret: a password input would drop the line breaks of a key, and invite autofill. */
function Words({ label, declaration, value = '', onChange, secret, placeholder, wrapping }: InputProps): ReactNode {
  const [isShown, setShown] = useState(false);
  const text = typeof value === 'object' ? JSON.stringify(value) : String(value);
  const type = typeOf(declaration);
  const common = {
    ...wrapping,
    value: text,
    placeholder: placeholder ?? (declaration.default ? inWords(declaration.default) : undefined),
    autoComplete: 'off',
    autoCapitalize: 'none',
    spellCheck: false,
  };
  const isNumber = type === 'number' || type === 'integer';
  if (isNumber && !secret) {
    const inputMode = (declaration.min ?? -1) < 0 ? 'text' : 'decimal';
    return (
      <TextInput
        {...common}
        className="number-input"
        inputMode={inputMode}
        onChange={({ target }) => onChange(asNumber(target.value))}
      />
    );
  }
  const toggle = (
    <ActionIcon
      variant="subtle"
      color="gray"
      aria-label={`Show what is typed in ${label}`}
      aria-pressed={isShown}
      onClick={() => setShown(!isShown)}
    >
      {isShown ? <EyeOff size={16} /> : <Eye size={16} />}
    </ActionIcon>
  );
  return (
    <Textarea
      {...common}
      rows={Math.min(8, text.split('\n').length)}
      className="words-input"
      data-masked={(secret && !isShown && text !== '') || undefined}
      rightSection={secret && toggle}
      onKeyDown={(event) => event.key === 'Enter' && !event.shiftKey && !text.includes('\n') && event.preventDefault()}
      onChange={({ target, nativeEvent }) => {
        // One line that is copied often brings its line break along.
        const isPasted = (nativeEvent as InputEvent).inputType === 'insertFromPaste';
        const typed = isPasted ? target.value.replace(/^(.*)\n+$/, '$1') : target.value;
        onChange(type === 'string' ? typed : asNumber(typed));
      }}
    />
  );
}

function Parts({ label, wrapping, children }: InputProps & { readonly children: ReactNode }): ReactNode {
  const { description, error } = wrapping;
  return (
    <Input.Wrapper
      role="group"
      aria-label={label}
      label={wrapping.label}
      labelElement="div"
      description={description}
      error={error}
    >
      <Stack className="value-parts" gap="xs" my={6}>
        {children}
      </Stack>
    </Input.Wrapper>
  );
}

function Removable({
  label,
  remove,
  children,
}: {
  readonly label: string;
  readonly remove: () => void;
  readonly children: ReactNode;
}): ReactNode {
  return (
    <div className="value-part">
      {children}
      <ActionIcon variant="subtle" color="gray" size={36} aria-label={`Remove ${label}`} onClick={remove}>
        <X size={16} />
      </ActionIcon>
    </div>
  );
}

/** Moves the focus to the newest part, once it has been drawn. */
function focusLastPart({ parentElement: parts }: HTMLElement): void {
  requestAnimationFrame(() => {
    const last = Array.from(parts?.querySelectorAll(':scope > .value-part') ?? []).at(-1);
    last?.querySelector<HTMLElement>('input, textarea, select, button')?.focus();
  });
}

function List(props: InputProps): ReactNode {
  const { label, declaration, value = declaration.default, onChange, secret } = props;
  const adder = useRef<HTMLButtonElement>(null);
  const items = asList(value);
  return (
    <Parts {...props}>
      {items.map((item, index) => (
        <Removable
          key={index}
          label={`${label} ${index + 1}`}
          remove={() => {
            onChange(items.toSpliced(index, 1));
            adder.current?.focus();
          }}
        >
          <ValueInput
            label={`${label} ${index + 1}`}
            unlabelled
            declaration={partOf(declaration, index, item)}
            value={item}
            secret={secret}
            onChange={(next = '') => onChange(items.with(index, next))}
          />
        </Removable>
      ))}
      <Button
        ref={adder}
        className="value-adder"
        variant="default"
        size="xs"
        leftSection={<Plus size={14} />}
        aria-label={`Add to ${label}`}
        onClick={({ currentTarget }) => {
          onChange([...items, blankOf(partOf(declaration, 0, items[0]))]);
          focusLastPart(currentTarget);
        }}
      >
        Add
      </Button>
    </Parts>
  );
}

function withField(object: Json | undefined, key: string, value: Json | undefined): Json {
  const entries = new Map(Object.entries(asObject(object)));
  if (value === undefined) entries.delete(key);
  else entries.set(key, value);
  return Object.fromEntries(entries);
}

function Entries(props: InputProps): ReactNode {
  const { label, declaration, value = declaration.default, onChange, secret } = props;
  const adder = useRef<HTMLDivElement>(null);
  const [typed, setTyped] = useState('');
  const name = typed.trim();
  const isTaken = Object.hasOwn(asObject(value), name);
  function add(): void {
    if (!name || isTaken || !adder.current) return;
    onChange(withField(value, name, blankOf(partOf(declaration, name, Object.values(asObject(value))[0]))));
    setTyped('');
    focusLastPart(adder.current);
  }
  return (
    <Parts {...props}>
      {Object.entries(asObject(value)).map(([key, part]) => (
        <Removable
          key={key}
          label={key}
          remove={() => {
            onChange(withField(value, key, undefined));
            adder.current?.querySelector('input')?.focus();
          }}
        >
          <ValueInput
            label={key}
            declaration={partOf(declaration, key, part)}
            value={part}
            secret={secret}
            onChange={(next = '') => onChange(withField(value, key, next))}
          />
        </Removable>
      ))}
      <Group ref={adder} className="value-adder" gap="xs" align="flex-start" wrap="nowrap">
        <TextInput
          size="xs"
          aria-label={`Name of a new entry in ${label}`}
          placeholder="Name of a new entry"
          value={typed}
          error={isTaken && 'There is one of this name.'}
          autoComplete="off"
          onChange={({ target }) => setTyped(target.value)}
          onKeyDown={(event) => {
            if (event.key !== 'Enter') return;
            event.preventDefault();
            add();
          }}
        />
        <Button
          variant="default"
          size="xs"
          flex="none"
          leftSection={<Plus size={14} />}
          aria-label={`Add to ${label}`}
          disabled={!name || isTaken}
          onClick={add}
        >
          Add
        </Button>
      </Group>
    </Parts>
  );
}

function Fields(props: InputProps): ReactNode {
  const { declaration, value = declaration.default, onChange, secret, quiet } = props;
  const isLeftOut = value === undefined && (quiet || !isRequired(declaration));
  return (
    <Parts {...props} wrapping={{ ...props.wrapping, error: value === undefined ? undefined : props.wrapping.error }}>
      {Object.entries(declaration.fields ?? {}).map(([key, field]) => (
        <ValueInput
          key={key}
          label={labelOf(key)}
          declaration={declarationOf(field)}
          value={fieldOf(asObject(value), key)}
          secret={secret}
          quiet={isLeftOut}
          onChange={(next) => {
            const changed = withField(value, key, next === '' ? undefined : next);
            onChange(declaration.optional && identical(changed, {}) ? undefined : changed);
          }}
        />
      ))}
    </Parts>
  );
}

function inputFor(declaration: Declaration, value: Json | undefined): (props: InputProps) => ReactNode {
  const type = typeOf(declaration);
  if (declaration.allowed) return Choice;
  if (type === 'boolean') return (value ?? declaration.default) === undefined ? Choice : YesOrNo;
  if (type === 'list') return List;
  if (type === 'map' || type === 'object') return declaration.fields ? Fields : Entries;
  return Words;
}

export function ValueInput(props: ValueInputProps): ReactNode {
  const { label, unlabelled, declaration, value, quiet, secret } = props;
  const notes = [declaration.description?.trim(), rangeOf(declaration), declaration.optional && 'optional'];
  const wrapping: Wrapping = {
    ...(unlabelled ? { 'aria-label': label } : { label }),
    description: unlabelled ? undefined : notes.flatMap((note) => (note ? sentence(note) : [])).join(' ') || undefined,
    error: (quiet && value === undefined ? undefined : problemOf(value, declaration)) ?? props.error,
  };
  const Shown = inputFor(declaration, value);
  return <Shown {...props} secret={secret || declaration.secret} wrapping={wrapping} />;
}
