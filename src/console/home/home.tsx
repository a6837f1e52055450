import './home.css';
import { Layers } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunBrief } from '../../server/runs/schemas.js';
import type { Project, Stack } from '../../server/stacks/schemas.js';
import { WaitingSchedules } from '../admin/waiting-schedules.js';
import { useAll } from '../api/queries.js';
import { useMe } from '../api/session.js';
import { Page } from '../shared/page.js';
import { Empty, Loaded } from '../shared/states.js';
import { NewStack } from './new-stack.js';
import { Projects } from './projects.js';
import { WaitingRuns } from './waiting.js';

const LIVE = { refetchInterval: 10_000 };

function NoProjects(): ReactNode {
  const { allowed, grants } = useMe();
  if (grants.length === 0) {
    return (
      <Empty icon={Layers} title="You have no role yet">
        Ask an administrator to give you one. Your projects will then appear here, as will what you order from the
        catalogue.
      </Empty>
    );
  }
  return (
    <Empty icon={Layers} title="No stacks yet">
      A stack is one copy of a project's infrastructure, such as dev or prod.{' '}
      {allowed.includes('create-stack') ? 'Choose New stack to make the first.' : 'Ask an administrator to make one.'}
    </Empty>
  );
}

export default function Home(): ReactNode {
  const me = useMe();
  const projects = useAll<Project>('/api/projects', LIVE);
  const stacks = useAll<Stack>('/api/stacks', LIVE);
  const waiting = useAll<RunBrief>('/api/runs', { ...LIVE, query: { status: 'waiting' } });
  const all = {
    data: projects.data &&
      stacks.data &&
      waiting.data && { projects: projects.data, stacks: stacks.data, runs: waiting.data },
    error: projects.error ?? stacks.error ?? waiting.error,
    refetch: () => Promise.all([projects.refetch(), stacks.refetch(), waiting.refetch()]),
  };
  return (
    <Page title="Home" actions={projects.data && <NewStack projects={projects.data} />}>
      <Loaded query={all}>
        {({ runs, ...lists }) => (
          <>
            <WaitingRuns title="Waiting for you" runs={runs.filter(({ waitsForMe }) => waitsForMe)} />
            <WaitingSchedules />
            <WaitingRuns
              title="Your requests, waiting for approval"
              runs={runs.filter(({ waitsForMe, requester }) => !waitsForMe && requester === me.name)}
            />
            {lists.projects.length === 0 ? <NoProjects /> : <Projects {...lists} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}
