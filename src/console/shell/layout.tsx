import { Burger, Button, Menu, Text, ThemeIcon } from '@mantine/core';
import { ChevronDown, LogOut, UserRound } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { Link, useLocation } from 'wouter';
import { PATHS } from '../addresses.js';
import { signOut, useMe } from '../api/session.js';
import { DemoBar } from '../demo/demo-bar.js';
import { NAVIGATION } from '../screens.js';
import { Logo } from '../shared/alone.js';
import { notifyFailure } from '../shared/notices.js';

function AccountMenu(): ReactNode {
  const me = useMe();
  const name = me.person?.displayName || me.name;
  return (
    <Menu position="bottom-end" width={220} shadow="md" withInitialFocusPlaceholder={false}>
      <Menu.Target>
        <Button
          variant="subtle"
          color="gray"
          c="inherit"
          px={6}
          ml="auto"
          aria-label={`Account: ${name}`}
          rightSection={<ChevronDown size={14} />}
        >
          <ThemeIcon variant="light" radius="xl">
            <UserRound size={16} />
          </ThemeIcon>
          <Text span inherit visibleFrom="sm" ml="xs" maw={180} lh={1.5} truncate>
            {name}
          </Text>
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        <Menu.Item component={Link} href={PATHS.account} leftSection={<UserRound size={16} />}>
          Your account
        </Menu.Item>
        <Menu.Item leftSection={<LogOut size={16} />} onClick={() => void signOut().catch(notifyFailure)}>
          Sign out
        </Menu.Item>
      </Menu.Dropdown>
    </Menu>
  );
}

export function Layout({ children }: { readonly children: ReactNode }): ReactNode {
  const me = useMe();
  const [path] = useLocation();
  const [isOpen, setOpen] = useState(false);
  useEffect(() => {
    scrollTo(0, 0);
  }, [path]);
  const links = NAVIGATION.filter(({ shownTo }) => shownTo?.(me) ?? true);
  const current = path === PATHS.account ? undefined : links.findLast(({ href }) => path.startsWith(href));
  return (
    <>
      <header className="top-bar">
        <a className="skip-link" href="#content">
          Skip to the content
        </a>
        <div className="column">
          <Burger
            hiddenFrom="sm"
            size="sm"
            opened={isOpen}
            onClick={() => setOpen(!isOpen)}
            aria-label="Menu"
            aria-expanded={isOpen}
          />
          <Link className="logo" href={PATHS.home}>
            <Logo />
          </Link>
          <nav className="navigation" aria-label="Main" data-open={isOpen || undefined}>
            {links.map(({ label, href, icon: Icon }) => (
              <Link
                key={href}
                href={href}
                aria-current={href === current?.href ? 'page' : undefined}
                onClick={() => setOpen(false)}
              >
                <Icon size={16} />
                {label}
              </Link>
            ))}
          </nav>
          <AccountMenu />
        </div>
      </header>
      {me.demo && <DemoBar />}
      <main id="content" className="column" tabIndex={-1}>
        {children}
      </main>
    </>
  );
}
