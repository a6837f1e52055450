config:
  aws:region: eu-west-1
  uploads:retentionSeconds: '345600' # four days, to cover a long weekend
