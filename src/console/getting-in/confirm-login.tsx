import { Alert, Button, Code, Group, Text } from '@mantine/core';
import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { WaitingLogin } from '../../server/people/schemas.js';
import { api, hasCode } from '../api/client.js';
import { useMe } from '../api/session.js';
import { Alone } from '../shared/alone.js';
import { HomeButton, Loaded, Problem } from '../shared/states.js';
import { useLinkCode } from './link-code.js';

export default function ConfirmLogin(): ReactNode {
  const me = useMe();
  const [code, login] = useLinkCode<WaitingLogin>('/api/logins/check');
  const answer = useMutation({
    mutationFn: (body: { code: string; confirm: boolean }) => api.post('/api/logins/answer', body),
  });
  if (answer.isSuccess && answer.variables.code === code) {
    const [title, description] = answer.variables.confirm
      ? ['Your terminal is signed in', 'You can close this tab and go back to it.']
      : ['The login is declined', 'That computer got no access.'];
    return (
      <Alone title={title} description={description}>
        <HomeButton />
      </Alone>
    );
  }
  if (hasCode(login.error, 'link-expired')) {
    return (
      <Alone title="This link no longer works">
        <Problem error={login.error} />
        <HomeButton />
      </Alone>
    );
  }
  return (
    <Alone title="Sign in your terminal?" description="Check that your terminal shows the same code.">
      <Loaded query={login}>
        {({ client, address }) => (
          <>
            <Code fz={24} fw={600} ta="center" py="md">
              {code}
            </Code>
            <Text>
              A computer that calls itself <b>{client}</b>, at {address}, will be able to do all that you can do as{' '}
              <b>{me.name}</b>.
            </Text>
            <Alert color="yellow">
              Allow it only if you have just run <b>drystone login</b> yourself. If someone sent you this link, decline.
            </Alert>
            <Problem error={answer.error} />
            <Group grow>
              <Button
                variant="default"
                disabled={answer.isPending}
                onClick={() => answer.mutate({ code, confirm: false })}
              >
                Decline
              </Button>
              <Button disabled={answer.isPending} onClick={() => answer.mutate({ code, confirm: true })}>
                Allow
              </Button>
            </Group>
          </>
        )}
      </Loaded>
    </Alone>
  );
}
