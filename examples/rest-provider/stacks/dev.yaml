# A rehearsal, in which the links are simulated. It needs no service.
sandbox: true
