/** What the SDK's clients have in common. */
export interface SdkClient {
  readonly config: { readonly credentials: unknown };
  send(command: never, options: { abortSignal: AbortSignal }): Promise<unknown>;
  destroy(): void;
}

/** One provider instance's way to AWS. */
export interface Session {
  readonly sandbox: boolean;
  /** Set if the credentials come from a named profile, for messages. */
  readonly profile: string | undefined;
  /** The first pause between two tries or polls, in milliseconds. */
  readonly interval: number;
  /** A service's client, made on first use. */
  clientFor(service: ServiceName, make: (options: object) => SdkClient): SdkClient;
}

export const SERVICES = {
  dynamodb: { title: 'DynamoDB', configKey: 'dynamodb' },
  s3: { title: 'S3', configKey: 's3' },
  secretsmanager: { title: 'Secrets Manager', configKey: 'secrets_manager' },
  sts: { title: 'STS', configKey: 'sts' },
} as const;

export type ServiceName = keyof typeof SERVICES;
