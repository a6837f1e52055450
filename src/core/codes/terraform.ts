export const TERRAFORM_CODES = {
  'provider-not-installed': 'No version of a Terraform provider that fits could be found or installed.',
  'checksum-mismatch': 'A Terraform provider differs from the one that was signed or locked.',
  'registry-error': 'A provider registry could not be reached, or gave an answer that cannot be used.',
  'bad-lock-file': 'drystone.lock is damaged, or was written by a newer Drystone.',
  'import-incomplete': 'An import from Terraform left something out, or left something to be done.',
  'provider-crashed': 'The program of a Terraform provider could not be started, or stopped in the middle of its work.',
};
