"""Which certificates to trust: the system's, where a firm installs that of its proxy."""

import os
import ssl
import sys

import httpx


def tls_context() -> ssl.SSLContext:
    """SSL_CERT_FILE or SSL_CERT_DIR replaces the system's certificates. May raise OSError."""
    if os.environ.get("SSL_CERT_FILE") or os.environ.get("SSL_CERT_DIR"):
        return httpx.create_ssl_context()
    if sys.platform in ("darwin", "win32"):
        import truststore

        return truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # On Linux, truststore would read all the certificates again for each connection.
    context = httpx.create_ssl_context()
    context.load_default_certs()
    return context
