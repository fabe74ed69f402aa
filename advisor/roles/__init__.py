"""The planner, code writer, writer and verifier, builtin or played by a language model."""
