import { Anchor, Button, Group, NativeSelect, SimpleGrid, TextInput } from '@mantine/core';
import { useDebouncedValue } from '@mantine/hooks';
import { Download } from 'lucide-react';
import type { ChangeEvent, ReactNode } from 'react';
import { Link, useSearchParams } from 'wouter';
import type { AuditEntry } from '../../server/audit/search.js';
import type { Person } from '../../server/people/schemas.js';
import { runAddress } from '../addresses.js';
import { api, withQuery, type Query } from '../api/client.js';
import { useAction, useAll, usePages } from '../api/queries.js';
import { useAddressState } from '../shared/address-state.js';
import { Section } from '../shared/page.js';
import { Paged } from '../shared/states.js';
import { exactTime } from '../shared/time.js';
import { Nothing, Rows, type Row } from './list.js';
import { apiOf, placeOf, usePlace, type PartProps } from './places.js';
import { actionInWords, FAMILIES, valueInWords } from './words.js';

const KINDS = [
  { value: '', label: 'Everything' },
  ...Object.entries(FAMILIES).map(([family, [, label]]) => ({ value: `${family}*`, label })),
];
const EXPORTS = { csv: 'Export as CSV', jsonl: 'Export as JSON lines' };

/** Midnight in the reader's time zone, some days after a date. */
function midnight(day: string | null, later: number): string | undefined {
  const date = new Date(`${day}T00:00`);
  date.setDate(date.getDate() + later);
  return date.getFullYear() < 10_000 ? date.toISOString() : undefined;
}

function filterOf(search: string): Query {
  const given = new URLSearchParams(search);
  const texts = Object.fromEntries(['search', 'actor', 'action'].map((name) => [name, given.get(name) ?? '']));
  return { ...texts, since: midnight(given.get('from'), 0), until: midnight(given.get('to'), 1) };
}

function useFilter(name: string): { defaultValue: string; onChange: (event: ChangeEvent<{ value: string }>) => void } {
  const [defaultValue, set] = useAddressState(name);
  return { defaultValue, onChange: ({ target }) => set(target.value) };
}

function rowOf(entry: AuditEntry): Row {
  const { id, time, actor, action, project, stack, target, address, details } = entry;
  const run = /^(run|drift)\./.test(action) && project && stack && target && { project, stack, number: Number(target) };
  const subject = run ? '' : action.startsWith('token.') ? valueInWords(details.name) : target;
  return {
    key: String(id),
    title: [actionInWords(action), subject].filter(Boolean).join(': '),
    badges: run && (
      <Anchor component={Link} href={runAddress(run)} size="sm">
        Run {target}
      </Anchor>
    ),
    lines: [
      [exactTime(time), `by ${actor}`, project && `in ${placeOf(entry)}`, address && `from ${address}`]
        .filter(Boolean)
        .join(' · '),
      valueInWords(details),
    ],
  };
}

export function AuditLog({ places }: PartProps): ReactNode {
  const [place, chooser] = usePlace(places, 'Where');
  const url = `${apiOf(place)}/audit`;
  const search = useSearchParams()[0].toString();
  const [settled] = useDebouncedValue(search, 250);
  const entries = usePages<AuditEntry>(url, { query: filterOf(settled) });
  const people = useAll<Person>('/api/people').data ?? [];
  const download = useAction(async (extension: string) => {
    // The browser would save a refusal as the file, so ask for one row first.
    await api.get(url, { ...filterOf(search), limit: 1 });
    const href = withQuery(`${url}/export.${extension}`, filterOf(search));
    Object.assign(document.createElement('a'), { href, download: '' }).click();
  });
  return (
    <Section
      title="Audit log"
      description="Who did what, the newest first. An export holds every entry that passes the filters."
      actions={
        <Group gap="xs">
          {Object.entries(EXPORTS).map(([extension, label]) => (
            <Button
              key={extension}
              variant="default"
              leftSection={<Download size={16} />}
              onClick={() => download.mutate(extension)}
            >
              {label}
            </Button>
          ))}
        </Group>
      }
    >
      <SimpleGrid cols={{ base: 2, sm: 3, lg: 6 }} spacing="xs">
        <TextInput type="search" label="Search" maxLength={200} {...useFilter('search')} />
        <TextInput label="Who" placeholder="Anyone" list="actors" autoCapitalize="none" {...useFilter('actor')} />
        <NativeSelect label="What" data={KINDS} {...useFilter('action')} />
        {chooser}
        <TextInput type="date" label="From" {...useFilter('from')} />
        <TextInput type="date" label="To" {...useFilter('to')} />
      </SimpleGrid>
      <datalist id="actors">
        {people.map(({ name }) => (
          <option key={name} value={name} />
        ))}
      </datalist>
      <Paged query={entries} empty={<Nothing>No entry passes these filters. Clear one to see more.</Nothing>}>
        {(all) => <Rows rows={all.map(rowOf)} />}
      </Paged>
    </Section>
  );
}
