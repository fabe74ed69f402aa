"""The domain: facts, tools, roles and gates. Knows neither Temporal nor HTTP."""
