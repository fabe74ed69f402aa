# Hands an activity to the worker that scheduled it, without a trip through the queue.
system.enableActivityEagerExecution:
  - value: true
# Temporal waits longer each time that a run's worker dies on it, by default up to ten minutes.
history.workflowTaskRetryMaxInterval:
  - value: 5s
