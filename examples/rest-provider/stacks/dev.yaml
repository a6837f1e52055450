# The service is on this computer, so this stack needs no sandbox.
