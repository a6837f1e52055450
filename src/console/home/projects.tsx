import {
  Button,
  Center,
  Group,
  NativeSelect,
  Stack as Column,
  Text,
  TextInput,
  Title,
  VisuallyHidden,
} from '@mantine/core';
import { Search, SearchX } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { Project, Stack } from '../../server/stacks/schemas.js';
import { countOf } from '../../ui/phrases.js';
import { useAddressState } from '../shared/address-state.js';
import { Empty } from '../shared/states.js';
import { StackCard, tagsOf } from './stack-card.js';

const SHOWN_AT_FIRST = 90;
const STAGES = [/^(dev|sandbox)/i, /^(test|qa)/i, /^(stag|uat|pre)/i, /^(prod|live)/i];

/** The order in which changes usually travel, and then all other stacks. */
const stageOf = ({ name }: Stack): number => [...STAGES, /./].findIndex((stage) => stage.test(name));
const inOrder = (a: Stack, b: Stack): number =>
  a.project.localeCompare(b.project) ||
  stageOf(a) - stageOf(b) ||
  a.name.localeCompare(b.name, 'en', { numeric: true });

function ProjectRow({ project, stacks }: { readonly project: Project; readonly stacks: readonly Stack[] }): ReactNode {
  return (
    <Column component="section" aria-label={project.name} gap="xs">
      <div>
        <Title order={2}>{project.name}</Title>
        <Text size="sm" c="dimmed">
          {project.description}
        </Text>
      </div>
      {stacks.length === 0 && <Text size="sm">This project has no stacks yet.</Text>}
      <div className="stack-cards">
        {stacks.map((stack) => (
          <StackCard key={stack.name} stack={stack} />
        ))}
      </div>
    </Column>
  );
}

export function Projects({
  projects,
  stacks,
}: {
  readonly projects: readonly Project[];
  readonly stacks: readonly Stack[];
}): ReactNode {
  const [search, setSearch] = useAddressState('search');
  const [tag, setTag] = useAddressState('tag');
  const [limit, setLimit] = useState(SHOWN_AT_FIRST);
  const words = search.toLowerCase().match(/[^\s/]+/g) ?? [];
  const about = new Map(projects.map(({ name, description }) => [name, description]));
  function matches(stack: Stack): boolean {
    const tags = tagsOf(stack);
    const text = [stack.project, about.get(stack.project), stack.name, stack.description, ...tags]
      .join(' ')
      .toLowerCase();
    return (!tag || tags.includes(tag)) && words.every((word) => text.includes(word));
  }
  const found = stacks.filter(matches).sort(inOrder);
  const shown = found.slice(0, limit);
  const isFiltered = words.length > 0 || tag !== '';
  const hasMore = found.length > limit;
  const rows = projects
    .toSorted((a, b) => a.name.localeCompare(b.name))
    .map((project) => ({ project, stacks: shown.filter((stack) => stack.project === project.name) }))
    .filter((row) => row.stacks.length > 0 || !(isFiltered || hasMore));
  const tags = [...new Set([...stacks.flatMap(tagsOf), ...(tag ? [tag] : [])])].sort();
  function showAll(): void {
    setSearch('');
    setTag('');
  }
  return (
    <Column gap="xl">
      <Group gap="sm" role="search">
        <TextInput
          type="search"
          aria-label="Search projects and stacks"
          placeholder="Search projects and stacks"
          leftSection={<Search size={16} />}
          value={search}
          onChange={({ target }) => setSearch(target.value)}
          flex="1 1 240px"
          maw={420}
        />
        {tags.length > 0 && (
          <NativeSelect
            aria-label="Tag"
            data={[{ value: '', label: 'All tags' }, ...tags]}
            value={tag}
            onChange={({ target }) => setTag(target.value)}
            w={{ base: '100%', xs: 200 }}
          />
        )}
        <VisuallyHidden role="status">{isFiltered && `${countOf(found.length, 'stack')} found`}</VisuallyHidden>
      </Group>
      {rows.map((row) => (
        <ProjectRow key={row.project.name} {...row} />
      ))}
      {isFiltered && found.length === 0 && (
        <Empty
          icon={SearchX}
          title="No stack matches"
          action={
            <Button variant="default" onClick={showAll}>
              Show all stacks
            </Button>
          }
        >
          Try fewer words, or another tag.
        </Empty>
      )}
      {hasMore && (
        <Center>
          <Button variant="default" onClick={() => setLimit(limit + SHOWN_AT_FIRST)}>
            Show more
          </Button>
        </Center>
      )}
    </Column>
  );
}
