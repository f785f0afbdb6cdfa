"""From SQL text to statements, and from a query to what it wants gathered."""
