.PHONY: test-opensearch

# Starts a real OpenSearch on loopback, runs the backend contract against it, and stops it.
test-opensearch:
	scripts/setup
	PYTHON=.venv/bin/python scripts/opensearch-test
