# Lets workers run generated code under bubblewrap, at the price of three of Docker's defences.
# docker compose -f docker-compose.yml -f docker/local-sandbox.yml up -d
services:
  worker:
    environment:
      SANDBOX: local
    security_opt:
      # The default profiles deny new namespaces and mounts.
      - seccomp=unconfined
      - apparmor=unconfined
      # The kernel refuses a new /proc while parts of the container's are masked.
      - systempaths=unconfined
    # Bounds the memory that the sandbox cannot count.
    mem_limit: ${WORKER_MEMORY:-4g}
