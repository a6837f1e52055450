import { SearchX } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import { matchRoute, Redirect, Route, useLocation, useRouter } from 'wouter';
import { PATHS } from '../addresses.js';
import { signedOut } from '../api/client.js';
import { MeContext, useSession } from '../api/session.js';
import { SignIn, SignInAgain } from '../getting-in/sign-in.js';
import { SCREENS } from '../screens.js';
import { Alone } from '../shared/alone.js';
import { ConfirmDialog } from '../shared/confirm.js';
import { Notices } from '../shared/notices.js';
import { Page } from '../shared/page.js';
import { Empty, Failed, HomeButton, Loading } from '../shared/states.js';
import { Layout } from './layout.js';
import { ScreenBoundary } from './screen-boundary.js';

function NotFound(): ReactNode {
  return (
    <Page title="Page not found">
      <Empty icon={SearchX} title="There is nothing at this address" action={<HomeButton />}>
        Check that the link is complete.
      </Empty>
    </Page>
  );
}

/** Loads the page anew if someone else signs in from another tab, so that nobody acts under the wrong name. */
function SamePerson({ name }: { readonly name: string }): ReactNode {
  const [first] = useState(name);
  useEffect(() => {
    if (name !== first) location.reload();
  }, [name, first]);
  return null;
}

/** Asks for a sign-in at the address that was wanted. If the session ends later, the screen stays behind a dialog. */
function SignedIn({ children }: { readonly children: ReactNode }): ReactNode {
  const { data: me, error, refetch } = useSession();
  const isSignedOut = signedOut.use();
  if (me) {
    return (
      <MeContext value={me}>
        <SamePerson name={me.name} />
        {children}
        <ConfirmDialog />
        <SignInAgain me={me} opened={isSignedOut} />
      </MeContext>
    );
  }
  if (isSignedOut) return <SignIn />;
  if (!error) return <Loading />;
  return (
    <Alone title="The console could not start">
      <Failed error={error} retry={refetch} />
    </Alone>
  );
}

function CurrentScreen(): ReactNode {
  const [path] = useLocation();
  const { parser } = useRouter();
  const screen = SCREENS.find((one) => matchRoute(parser, one.path, path)[0]);
  const View = screen?.view ?? NotFound;
  // The key gives each address a fresh screen, so that nothing typed for one stack shows up in another.
  const content = (
    <ScreenBoundary key={path}>
      <Route path={screen?.path}>{path === PATHS.signIn ? <Redirect to={PATHS.home} replace /> : <View />}</Route>
    </ScreenBoundary>
  );
  if (screen?.frame === 'public') return content;
  return <SignedIn>{screen?.frame === 'alone' ? content : <Layout>{content}</Layout>}</SignedIn>;
}

export function App(): ReactNode {
  return (
    <>
      <CurrentScreen />
      <Notices />
    </>
  );
}
