# A rehearsal on this computer. It needs no AWS account.
sandbox: true
