import { defineProgram, interpolate } from 'drystone';
import { tagsFor } from './tags.ts';

export default defineProgram(({ config, project, stack, resource, lookup }) => {
  const tags = tagsFor(project, stack);
  const caller = lookup('caller', 'aws:sts:CallerIdentity');

  // The key makes the address, such as tables[orders], so sorting the list changes nothing.
  const tableNames = config.tables.map(
    (name) =>
      resource('tables', 'aws:dynamodb:Table', { partitionKey: { name: 'id', type: 'string' }, tags }, { key: name })
        .name,
  );
  if (config.backups) resource('backups', 'aws:s3:Bucket', { versioning: true, tags });

  return { tables: tableNames, deployedBy: interpolate`${caller.arn} in ${stack}` };
});
