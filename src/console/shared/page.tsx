import { Anchor, Breadcrumbs, Group, Paper, Stack, Text, Title } from '@mantine/core';
import { useEffect, useRef, type ReactNode } from 'react';
import { Link } from 'wouter';

let lastPath = location.pathname;

/** The screen's one h1. It names the window too, and takes the focus after a move, so that a screen reader reads it. */
export function Heading({
  children,
  title = children,
}: {
  readonly children: string;
  readonly title?: string;
}): ReactNode {
  const heading = useRef<HTMLHeadingElement>(null);
  useEffect(() => {
    document.title = `${title} · Drystone`;
  }, [title]);
  useEffect(() => {
    if (lastPath === location.pathname) return;
    lastPath = location.pathname;
    heading.current?.focus({ preventScroll: true });
  });
  return (
    <Title ref={heading} order={1} tabIndex={-1}>
      {children}
    </Title>
  );
}

/** For when the control that has the focus is about to go away. */
export function returnToHeading(): void {
  document.querySelector('h1')?.focus({ preventScroll: true });
  scrollTo(0, 0);
}

export interface PageProps {
  readonly title: string;
  /** For the window and the browser's history, where the title alone says too little. */
  readonly windowTitle?: string;
  readonly description?: ReactNode;
  /** The screens above this one. */
  readonly trail?: readonly { readonly label: string; readonly href: string }[];
  readonly badges?: ReactNode;
  readonly actions?: ReactNode;
  readonly children?: ReactNode;
}

export function Page({ title, windowTitle, description, trail, badges, actions, children }: PageProps): ReactNode {
  return (
    <Stack gap="lg">
      <Group justify="space-between" align="flex-end">
        <Stack gap={4} miw={0}>
          {trail && (
            <nav aria-label="Breadcrumb">
              <Breadcrumbs separatorMargin={6}>
                {trail.map(({ label, href }) => (
                  <Anchor key={href} component={Link} href={href} size="sm" underline="hover" py={4}>
                    {label}
                  </Anchor>
                ))}
              </Breadcrumbs>
            </nav>
          )}
          <Group gap="sm">
            <Heading title={windowTitle}>{title}</Heading>
            {badges}
          </Group>
          {description && (
            <Text component="div" c="dimmed">
              {description}
            </Text>
          )}
        </Stack>
        {actions && <Group gap="sm">{actions}</Group>}
      </Group>
      {children}
    </Stack>
  );
}

/** A card with an h2. */
export function Section({
  title,
  description,
  actions,
  children,
}: Pick<PageProps, 'title' | 'description' | 'actions' | 'children'>): ReactNode {
  return (
    <Paper component="section" aria-label={title} withBorder p={{ base: 'md', sm: 'lg' }}>
      <Stack>
        <Group justify="space-between" align="flex-start">
          <Stack gap={2} flex="1 1 240px">
            <Title order={2}>{title}</Title>
            {description && (
              <Text component="div" size="sm" c="dimmed">
                {description}
              </Text>
            )}
          </Stack>
          {actions}
        </Group>
        {children}
      </Stack>
    </Paper>
  );
}

interface LinkTabsProps {
  readonly label: string;
  readonly tabs: readonly { readonly label: string; readonly href: string }[];
  /** The address of the tab that is shown. */
  readonly current: string;
}

function reveal(tab: HTMLElement | null): void {
  tab?.scrollIntoView({ block: 'nearest', inline: 'center' });
}

/** Tabs that are addresses. On a phone they scroll sideways. */
export function LinkTabs({ label, tabs, current }: LinkTabsProps): ReactNode {
  return (
    <nav className="link-tabs" aria-label={label}>
      {tabs.map(({ label: text, href }) => (
        <Link key={href} href={href} {...(href === current && { 'aria-current': 'page', ref: reveal })}>
          {text}
        </Link>
      ))}
    </nav>
  );
}
