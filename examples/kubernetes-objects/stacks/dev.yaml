# A rehearsal on this computer. It needs no cluster.
sandbox: true
