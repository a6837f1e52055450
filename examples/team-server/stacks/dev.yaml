# A rehearsal, in which everything is simulated. It needs no server.
sandbox: true
