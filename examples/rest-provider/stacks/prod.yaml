# A real stack. It calls the service that "node service.mjs" starts.
