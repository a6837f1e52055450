import { Text } from '@mantine/core';
import type { ReactNode } from 'react';
import type { Program } from '../../server/programs/routes.js';
import type { SettingsVersion } from '../../server/settings/routes.js';
import type { Settings } from '../../server/settings/settings.js';
import type { Stack } from '../../server/stacks/schemas.js';
import { stackApi } from '../addresses.js';
import { useApi, usePages } from '../api/queries.js';
import { Section } from '../shared/page.js';
import { StackPage } from '../shared/stack-page.js';
import { Loaded } from '../shared/states.js';
import { Editor } from './editor.js';
import { SettingsForm } from './settings-form.js';
import { SettingsHistory } from './settings-history.js';

const REFRESH = { refetchInterval: 30_000 };

function StackSettings({ stack }: { readonly stack: Stack }): ReactNode {
  const url = stackApi({ project: stack.project, stack: stack.name });
  const program = useApi<Program>(`${url}/program`, REFRESH);
  const settings = useApi<Settings>(`${url}/settings`, REFRESH);
  const versions = usePages<SettingsVersion>(`${url}/settings/versions`, { query: { limit: 20 }, ...REFRESH });
  const both = {
    data: program.data && settings.data && { outline: program.data.outline, settings: settings.data },
    error: program.error ?? settings.error,
    refetch: () => Promise.all([program.refetch(), settings.refetch()]),
  };
  return (
    <Loaded query={both}>
      {(data) =>
        stack.allowed.includes('change-settings') ? (
          <Editor stack={stack} versions={versions} {...data} />
        ) : (
          <>
            <Section title="Settings" description="To change them, ask an administrator for the role requester.">
              {data.outline ? (
                <SettingsForm outline={data.outline} settings={data.settings} edits={{}} />
              ) : (
                <Text c="dimmed">They appear once the server has made a plan for this stack.</Text>
              )}
            </Section>
            <SettingsHistory query={versions} />
          </>
        )
      }
    </Loaded>
  );
}

export default function SettingsScreen(): ReactNode {
  return (
    <StackPage tab="settings">
      {(stack) => <StackSettings key={`${stack.project}/${stack.name}`} stack={stack} />}
    </StackPage>
  );
}
