/** The table of screens. Each is the default export of its file, and loads when it is first shown. */
import { CalendarClock, House, LayoutGrid, Settings2, type LucideIcon } from 'lucide-react';
import { lazy, type ComponentType } from 'react';
import type { Me } from '../server/people/schemas.js';
import { PATHS } from './addresses.js';

export interface Screen {
  /** A pattern of wouter. One that ends in `/*?` also matches all below it. */
  readonly path: string;
  readonly view: ComponentType;
  /** It stands alone, without the navigation. A `public` one also needs no sign-in. */
  readonly frame?: 'public' | 'alone';
}

export interface NavigationLink {
  readonly label: string;
  readonly href: string;
  readonly icon: LucideIcon;
  readonly shownTo?: (me: Me) => boolean;
}

const choosePassword = lazy(() => import('./getting-in/choose-password.js'));

export const SCREENS: readonly Screen[] = [
  { path: PATHS.home, view: lazy(() => import('./home/home.js')) },
  { path: PATHS.settings, view: lazy(() => import('./settings/settings-screen.js')) },
  { path: PATHS.account, view: lazy(() => import('./account/account.js')) },
  { path: PATHS.stack, view: lazy(() => import('./stack/overview.js')) },
  { path: PATHS.resources, view: lazy(() => import('./stack/resources.js')) },
  { path: PATHS.graph, view: lazy(() => import('./stack/graph.js')) },
  { path: PATHS.history, view: lazy(() => import('./stack/history.js')) },
  { path: PATHS.drift, view: lazy(() => import('./stack/drift.js')) },
  { path: PATHS.compare, view: lazy(() => import('./stack/compare.js')) },
  { path: PATHS.manage, view: lazy(() => import('./stack/manage.js')) },
  { path: PATHS.run, view: lazy(() => import('./run/run-screen.js')) },
  { path: `${PATHS.admin}/:part?/:item?`, view: lazy(() => import('./admin/admin.js')) },
  { path: PATHS.catalogue, view: lazy(() => import('./catalogue/catalogue.js')) },
  { path: PATHS.order, view: lazy(() => import('./catalogue/order-form.js')) },
  { path: PATHS.demo, view: lazy(() => import('./demo/choose-role.js')), frame: 'public' },
  { path: PATHS.setup, view: choosePassword, frame: 'public' },
  { path: PATHS.join, view: choosePassword, frame: 'public' },
  { path: PATHS.reset, view: choosePassword, frame: 'public' },
  { path: PATHS.confirmLogin, view: lazy(() => import('./getting-in/confirm-login.js')), frame: 'alone' },
];

const isAnyAdministrator = ({ grants }: Me): boolean => grants.some(({ role }) => role === 'admin');

export const NAVIGATION: readonly NavigationLink[] = [
  // The first stands for every address that no other link leads to.
  { label: 'Home', href: PATHS.home, icon: House },
  { label: 'Catalogue', href: PATHS.catalogue, icon: LayoutGrid },
  { label: 'Administration', href: PATHS.admin, icon: Settings2, shownTo: isAnyAdministrator },
  {
    label: 'Schedules',
    href: PATHS.schedules,
    icon: CalendarClock,
    shownTo: (me) => !isAnyAdministrator(me) && me.grants.length > 0,
  },
];
