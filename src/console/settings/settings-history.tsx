import { Button, Group, Stack, Text } from '@mantine/core';
import type { UseInfiniteQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { fieldOf } from '../../core/value.js';
import type { SettingsVersion } from '../../server/settings/routes.js';
import type { Entry } from '../../server/settings/values.js';
import { Section } from '../shared/page.js';
import { Paged } from '../shared/states.js';
import { RelativeTime } from '../shared/time.js';
import { inWords, labelOf } from './rules.js';

interface HistoryProps {
  readonly query: UseInfiniteQueryResult<SettingsVersion[]>;
  /** Puts that version's values into the form. */
  readonly restore?: (version: SettingsVersion) => void;
}

function changeOf(before: Entry | undefined, after: Entry | undefined): string {
  if (!after) return 'no longer set here';
  if (after.secret) return 'a new secret';
  return before && !before.secret ? `${inWords(before.value)} → ${inWords(after.value)}` : inWords(after.value);
}

export function SettingsHistory({ query, restore }: HistoryProps): ReactNode {
  const empty = (
    <Text c="dimmed" size="sm">
      Nobody has changed the settings here yet. Each change is listed once its deployment starts.
    </Text>
  );
  return (
    <Section title="Earlier changes">
      <Paged query={query} empty={empty}>
        {(versions) =>
          versions.map((one, index) => (
            <Group key={one.version} className="settings-version" justify="space-between" align="flex-start" gap="xs">
              <Stack gap={2} flex="1 1 260px" miw={0}>
                <Text size="sm" c="dimmed">
                  Version {one.version}, by {one.author}, <RelativeTime time={one.created} />
                  {one.message && `: ${one.message}`}
                </Text>
                {one.changed.map((name) => (
                  <Text key={name} size="sm" className="setting-value">
                    <b>{labelOf(name)}</b>:{' '}
                    {changeOf(fieldOf(versions[index + 1]?.values ?? {}, name), fieldOf(one.values, name))}
                  </Text>
                ))}
              </Stack>
              {restore && index > 0 && (
                <Button
                  size="xs"
                  variant="default"
                  aria-label={`Use these values: version ${one.version}`}
                  onClick={() => restore(one)}
                >
                  Use these values
                </Button>
              )}
            </Group>
          ))
        }
      </Paged>
    </Section>
  );
}
