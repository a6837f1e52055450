/** The list that every part of Administration shows: rows of words, each with its buttons. */
import { Alert, Badge, Button, Divider, Group, Stack, Text, TextInput } from '@mantine/core';
import { Plus, Search } from 'lucide-react';
import { Fragment, type ComponentProps, type ReactNode } from 'react';
import { Link } from 'wouter';
import { useAction } from '../api/queries.js';
import { useAddressState } from '../shared/address-state.js';
import { confirm, type Question } from '../shared/confirm.js';
import { Section } from '../shared/page.js';
import { Loaded } from '../shared/states.js';

/** A longer list gets a search field. */
const SHORT_LIST = 8;

export interface RowAction {
  readonly label: string;
  /** It leads there, or else calls `run`. */
  readonly href?: string;
  readonly run?: () => Promise<unknown>;
  /** Asked before it runs. */
  readonly question?: Omit<Question, 'onConfirm'>;
  readonly done?: string;
  /** The obvious next step. */
  readonly primary?: boolean;
}

export interface Row {
  /** Tells it from the other rows, and names it in the address while it is edited. */
  readonly key: string;
  readonly title: string;
  readonly badges?: ReactNode;
  /** Set if a stack manages it as code. */
  readonly mark?: string | undefined;
  /** Empty ones are left out. */
  readonly lines: readonly ReactNode[];
  readonly editable?: boolean;
  readonly actions?: readonly (RowAction | false)[];
}

/** The value of `?edit=` for a new item. No name can be this. */
export const NEW = '-new';

export const deletion = (what: string, text: string, run: () => Promise<unknown>): RowAction => ({
  label: 'Delete',
  run,
  question: { title: `Delete ${what}?`, text: `${text} This cannot be undone.`, action: 'Delete it' },
  done: `${what} is deleted`,
});

function ActionButton({ action, title }: { readonly action: RowAction; readonly title: string }): ReactNode {
  const { label, href, run, question, done, primary } = action;
  // It is handed `run`, so that what is confirmed is the version that was asked about, even if the list has changed.
  const change = useAction(async (asked: RowAction['run']) => asked?.(), { done });
  const start = (): void => change.mutate(run);
  const look = {
    size: 'xs',
    fz: 'sm',
    variant: primary ? 'filled' : 'default',
    c: !primary && question && question.danger !== false ? 'red' : undefined,
    'aria-label': `${label}: ${title}`,
    children: label,
  };
  if (href) return <Button component={Link} href={href} {...look} />;
  const onClick = question ? () => confirm({ ...question, onConfirm: start }) : start;
  return <Button loading={change.isPending} onClick={onClick} {...look} />;
}

export function Rows({ rows }: { readonly rows: readonly Row[] }): ReactNode {
  const [, edit] = useAddressState('edit');
  return rows.map(({ key, title, badges, mark, lines, editable, actions = [] }) => (
    <Fragment key={key}>
      <Divider />
      <Group role="group" aria-label={title} justify="space-between" gap="xs">
        <Stack gap={2} flex="1 1 320px" miw={0}>
          <Group gap="xs" style={{ rowGap: 2 }}>
            <Text fw={600} miw={0}>
              {title}
            </Text>
            {badges}
            {mark && (
              <Badge color="blue" title="A stack manages this, and may undo a change that is made here">
                Managed as code
              </Badge>
            )}
          </Group>
          {lines.map(
            (line, index) =>
              line && (
                <Text key={index} component="div" size="sm" c="dimmed">
                  {line}
                </Text>
              ),
          )}
        </Stack>
        <Group gap={6}>
          {editable && (
            <Button size="xs" fz="sm" variant="default" aria-label={`Edit: ${title}`} onClick={() => edit(key)}>
              Edit
            </Button>
          )}
          {actions.map((action) => action && <ActionButton key={action.label} action={action} title={title} />)}
        </Group>
      </Group>
    </Fragment>
  ));
}

export function Nothing({ children }: { readonly children: ReactNode }): ReactNode {
  return (
    <>
      <Divider />
      <Text c="dimmed" ta="center" py="xl" maw={520} mx="auto">
        {children}
      </Text>
    </>
  );
}

function Found({ rows }: { readonly rows: readonly Row[] }): ReactNode {
  const [search, setSearch] = useAddressState('search');
  const wanted = search.trim().toLowerCase();
  const found = rows.filter(({ title, lines }) =>
    [title, ...lines].some((text) => typeof text === 'string' && text.toLowerCase().includes(wanted)),
  );
  return (
    <>
      {(search || rows.length > SHORT_LIST) && (
        <TextInput
          type="search"
          aria-label="Search"
          placeholder="Search"
          leftSection={<Search size={16} />}
          maw={360}
          defaultValue={search}
          onChange={({ target }) => setSearch(target.value)}
        />
      )}
      {found.length > 0 ? <Rows rows={found} /> : <Nothing>Nothing matches. Try fewer letters.</Nothing>}
    </>
  );
}

interface ListProps<T> {
  readonly title: string;
  readonly description: string;
  /** The label of the button that opens the form for a new item. */
  readonly add?: string | false;
  /** Shown above the rows. */
  readonly above?: ReactNode;
  readonly query: ComponentProps<typeof Loaded<T[]>>['query'];
  /** What to do when there is nothing. */
  readonly empty: string;
  readonly row: (item: T) => Row;
  /** The `Editor`, which is given the item that the address names, or none for a new one. */
  readonly editor?: (item: T | undefined) => ReactNode;
}

export function List<T>({ title, description, add, above, query, empty, row, editor }: ListProps<T>): ReactNode {
  const [edited, edit] = useAddressState('edit');
  const button = add && (
    <Button leftSection={<Plus size={16} />} onClick={() => edit(NEW)}>
      {add}
    </Button>
  );
  return (
    <Section title={title} description={description} actions={button}>
      {above}
      <Loaded query={query}>
        {(items) => {
          const rows = items.map(row);
          const item = items[rows.findIndex(({ key, editable }) => editable && key === edited)];
          const isOpen = item !== undefined || (add && edited === NEW);
          return (
            <>
              {edited && !isOpen && (
                <Alert color="yellow">What you wanted to edit was deleted, or your role does not allow it.</Alert>
              )}
              {rows.length > 0 ? <Found rows={rows} /> : <Nothing>{empty}</Nothing>}
              {isOpen && <Fragment key={edited}>{editor?.(item)}</Fragment>}
            </>
          );
        }}
      </Loaded>
    </Section>
  );
}
