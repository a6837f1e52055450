# A real stack. It deploys to the current context of your kubeconfig.
