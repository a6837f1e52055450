export const TERRAFORM_CODES = {
  'provider-not-installed': 'No matching version of a Terraform or Pulumi provider could be found or installed.',
  'checksum-mismatch':
    "A Terraform provider does not match its publisher's signature or the checksum in drystone.lock.",
  'registry-error': 'A provider registry could not be reached, or gave an answer that cannot be used.',
  'bad-lock-file': 'drystone.lock is damaged, or was written by a newer Drystone.',
  'import-incomplete': 'An import from Terraform skipped something, or needs you to finish a step.',
  'provider-crashed': 'A Terraform or Pulumi provider could not be started, or stopped unexpectedly.',
};
