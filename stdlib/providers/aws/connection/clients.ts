/** What the SDK's clients have in common. */
export interface SdkClient {
  send(command: never, options: { abortSignal: AbortSignal }): Promise<unknown>;
  destroy(): void;
}

export type SdkClientClass = new (options: object) => SdkClient;

/** The SDK clients of one provider instance. They share one identity. */
export interface AwsClients {
  readonly sandbox: boolean;
  readonly region: string;
  /** Set if the credentials come from a named profile, for messages. */
  readonly profile: string | undefined;
  /** The first pause between two tries or polls, in milliseconds. */
  readonly interval: number;
  /** A service's client, created on first use. */
  clientFor(service: ServiceName, Class: SdkClientClass): SdkClient;
}

export const SERVICES = {
  cloudcontrol: { title: 'Cloud Control', configKey: 'cloudcontrol' },
  cloudformation: { title: 'CloudFormation', configKey: 'cloudformation' },
  dynamodb: { title: 'DynamoDB', configKey: 'dynamodb' },
  s3: { title: 'S3', configKey: 's3' },
  secretsmanager: { title: 'Secrets Manager', configKey: 'secrets_manager' },
  sts: { title: 'STS', configKey: 'sts' },
} as const;

export type ServiceName = keyof typeof SERVICES;
