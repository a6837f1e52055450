import './demo.css';
import { Stack, Text, UnstyledButton } from '@mantine/core';
import type { ReactNode } from 'react';
import { Redirect } from 'wouter';
import type { SignInOptions } from '../../server/people/schemas.js';
import { PATHS } from '../addresses.js';
import { useAction, useApi } from '../api/queries.js';
import { Alone } from '../shared/alone.js';
import { Loaded, Problem } from '../shared/states.js';
import { becomeRole, ROLES } from './roles.js';

export default function ChooseRole(): ReactNode {
  const options = useApi<SignInOptions>('/api/sign-in');
  const enter = useAction((role: string) => becomeRole(role, location.hash.slice(1, 200)), {
    inline: true,
    onSuccess: () => location.assign(PATHS.home),
  });
  if (options.data && !options.data.demo) return <Redirect to={PATHS.home} replace />;
  return (
    <Alone
      title="Try Drystone"
      description="Nothing here is real, and nothing is kept. Choose a role. You can switch at any time."
    >
      <Problem error={enter.error} />
      <Loaded query={options}>
        {() => (
          <Stack gap="xs">
            {Object.entries(ROLES).map(([role, text]) => (
              <UnstyledButton key={role} className="demo-role" onClick={() => enter.mutate(role)}>
                <Text span display="block" fw={650} tt="capitalize">
                  {role}
                </Text>
                <Text span display="block" size="sm" c="dimmed">
                  {text}
                </Text>
              </UnstyledButton>
            ))}
          </Stack>
        )}
      </Loaded>
    </Alone>
  );
}
