# Hands an activity to the worker that scheduled it, without a trip through the queue.
system.enableActivityEagerExecution:
  - value: true
