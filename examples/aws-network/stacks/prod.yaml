# A real stack. It needs an AWS account.
