import { Button } from '@mantine/core';
import { CircleAlert } from 'lucide-react';
import { Component, Suspense, type ReactNode } from 'react';
import { Empty, Loading } from '../shared/states.js';

/** Stands in for a screen while its code loads, and if that fails, as it does after the server has been upgraded. */
export class ScreenBoundary extends Component<{ readonly children: ReactNode }, { readonly failed: boolean }> {
  override state = { failed: false };

  static getDerivedStateFromError(): { failed: boolean } {
    return { failed: true };
  }

  override render(): ReactNode {
    if (!this.state.failed) return <Suspense fallback={<Loading />}>{this.props.children}</Suspense>;
    return (
      <Empty
        icon={CircleAlert}
        color="red"
        title="This screen could not be shown"
        action={<Button onClick={() => location.reload()}>Reload the page</Button>}
      >
        The server may have been upgraded, or the connection lost. If reloading does not help, tell an administrator.
      </Empty>
    );
  }
}
