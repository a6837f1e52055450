/** Tells from its environment variables which CI job this process runs in. */
import { hasPassword } from '../core/redaction.js';
import type { Environment } from '../core/environment.js';

export interface CiJob {
  /** Such as `GitHub Actions`. */
  readonly system: string;
  /** Who started the job. Left out where the system does not say. */
  readonly actor?: string | undefined;
  /** The run's number or id. */
  readonly run?: string | undefined;
  /** The run's web page. */
  readonly url?: string | undefined;
}

/** Each template names variables in braces. Of several, the first whose variables are all set counts. */
type Templates = Readonly<Partial<Record<'actor' | 'run' | 'url', readonly string[]>>>;

/** Each system, with a variable that only its jobs have. */
const SYSTEMS: readonly (readonly [system: string, marker: string, templates: Templates])[] = [
  [
    'GitHub Actions',
    'GITHUB_ACTIONS',
    {
      actor: ['{GITHUB_TRIGGERING_ACTOR}', '{GITHUB_ACTOR}'],
      run: ['{GITHUB_RUN_ID}'],
      url: ['{GITHUB_SERVER_URL}/{GITHUB_REPOSITORY}/actions/runs/{GITHUB_RUN_ID}'],
    },
  ],
  ['GitLab CI', 'GITLAB_CI', { actor: ['{GITLAB_USER_LOGIN}'], run: ['{CI_PIPELINE_ID}'], url: ['{CI_JOB_URL}'] }],
  [
    'Azure Pipelines',
    'TF_BUILD',
    {
      actor: ['{BUILD_REQUESTEDFOR}'],
      run: ['{BUILD_BUILDID}'],
      url: ['{SYSTEM_COLLECTIONURI}{SYSTEM_TEAMPROJECTID}/_build/results?buildId={BUILD_BUILDID}'],
    },
  ],
  ['CircleCI', 'CIRCLECI', { actor: ['{CIRCLE_USERNAME}'], run: ['{CIRCLE_BUILD_NUM}'], url: ['{CIRCLE_BUILD_URL}'] }],
  [
    'Buildkite',
    'BUILDKITE',
    {
      actor: ['{BUILDKITE_UNBLOCKER}', '{BUILDKITE_BUILD_CREATOR}'],
      run: ['{BUILDKITE_BUILD_NUMBER}'],
      url: ['{BUILDKITE_BUILD_URL}'],
    },
  ],
  [
    'Bitbucket Pipelines',
    'BITBUCKET_BUILD_NUMBER',
    {
      actor: ['{BITBUCKET_STEP_TRIGGERER_UUID}'],
      run: ['{BITBUCKET_BUILD_NUMBER}'],
      url: ['https://bitbucket.org/{BITBUCKET_REPO_FULL_NAME}/pipelines/results/{BITBUCKET_BUILD_NUMBER}'],
    },
  ],
  [
    'AWS CodeBuild',
    'CODEBUILD_BUILD_ID',
    { actor: ['{CODEBUILD_INITIATOR}'], run: ['{CODEBUILD_BUILD_ID}'], url: ['{CODEBUILD_BUILD_URL}'] },
  ],
  ['Jenkins', 'JENKINS_URL', { actor: ['{BUILD_USER_ID}'], run: ['{BUILD_NUMBER}'], url: ['{BUILD_URL}'] }],
];

const VARIABLE = /\{(\w+)\}/g;

/** Undefined outside the known systems. */
export function ciJob(env: Environment): CiJob | undefined {
  const [system, , templates] = SYSTEMS.find(([, marker]) => env[marker]) ?? [];
  if (!system || !templates) return undefined;
  const fill = (choices: readonly string[] = []): string | undefined =>
    choices
      .find((template) => [...template.matchAll(VARIABLE)].every(([, name = '']) => env[name]))
      ?.replace(VARIABLE, (_whole, name: string) => env[name] ?? '');
  const url = fill(templates.url);
  return {
    system,
    actor: fill(templates.actor),
    run: fill(templates.run),
    url: url && hasPassword(url) ? undefined : url,
  };
}
