# Deploys to the AWS account that you are signed in to.
