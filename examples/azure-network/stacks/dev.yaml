sandbox: true
