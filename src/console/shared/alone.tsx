import { Image, Paper, Stack, Text } from '@mantine/core';
import type { ReactNode } from 'react';
import { Heading } from './page.js';

export function Logo(): ReactNode {
  return (
    <>
      <Image src={document.querySelector<HTMLLinkElement>('link[rel=icon]')?.href} alt="" w={30} h={30} />
      Drystone
    </>
  );
}

interface AloneProps {
  readonly title: string;
  readonly description?: ReactNode;
  readonly children?: ReactNode;
}

/** One card in the middle of the window, without the navigation. */
export function Alone({ title, description, children }: AloneProps): ReactNode {
  return (
    <Stack component="main" maw={460} mx="auto" px="md" py="10vh" gap="lg">
      <div className="logo" style={{ alignSelf: 'center' }}>
        <Logo />
      </div>
      <Paper withBorder shadow="xs" radius="lg" p={{ base: 'lg', xs: 'xl' }}>
        <Stack>
          <Stack gap={4}>
            <Heading>{title}</Heading>
            {description && <Text c="dimmed">{description}</Text>}
          </Stack>
          {children}
        </Stack>
      </Paper>
    </Stack>
  );
}
