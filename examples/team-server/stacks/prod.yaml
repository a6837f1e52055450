# A real stack. It changes the team server that the setting "server" names.
