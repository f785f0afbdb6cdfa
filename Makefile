.PHONY: test-opensearch test-mediawiki

# Starts a real OpenSearch on loopback, runs the backend contract against it, and stops it.
test-opensearch:
	scripts/setup
	PYTHON=.venv/bin/python scripts/opensearch-test

# Starts a real MediaWiki on loopback, tests the Wikipedia backend against it, and stops it.
test-mediawiki: .venv/bin/python
	PYTHON=.venv/bin/python scripts/mediawiki-test

.venv/bin/python:
	scripts/setup
