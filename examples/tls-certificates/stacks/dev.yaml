# The tls provider calls no service, so it makes real keys and certificates in a sandbox too.
sandbox: true
