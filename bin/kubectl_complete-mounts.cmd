@kubectl-mounts __complete %*
