"""The service: HTTP, SSE, WebSocket and MCP in front of the workflows and the store."""
