export interface ProjectTemplate {
  readonly name: string;
  readonly description: string;
  /** The program. Its `name:` line is replaced. */
  readonly file: URL;
  /** If this folder exists, its files are copied into the project as they are. */
  readonly folder: URL;
}

function template(name: string, description: string): ProjectTemplate {
  return {
    name,
    description,
    file: new URL(`./${name}.yaml`, import.meta.url),
    folder: new URL(`./${name}/`, import.meta.url),
  };
}

/** The first is the default. Each deploys to a sandbox with no input. */
export const templates: readonly ProjectTemplate[] = [
  template('aws', 'DynamoDB tables on AWS'),
  template('azure', 'A storage account with containers on Azure'),
  template('gcp', 'A BigQuery dataset with a table on Google Cloud'),
  template('local', 'Files on this computer, with no cloud at all'),
];
