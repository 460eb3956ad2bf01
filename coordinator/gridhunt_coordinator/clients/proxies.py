"""The way to a coordinator: the proxy and the certificates that the environment names, where they apply."""

import ipaddress
import os
import socket
import ssl
import urllib.request

import httpx2 as httpx

from gridhunt_puzzles.errors import InputError, quoted


class Route:
    def __init__(self, url: httpx.URL) -> None:
        setting, proxy = _proxy_for(url) or (None, None)
        self.through = f" through the proxy in {setting}" if proxy else ""
        secure = url.scheme == "https" or (proxy and proxy.scheme == "https")
        certificates = _certificates() if secure else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        self.transport = httpx.HTTPTransport(
            verify=certificates,
            proxy=proxy and httpx.Proxy(proxy, ssl_context=certificates if proxy.scheme == "https" else None),
        )

    def explain(self, error: httpx.HTTPError) -> str:
        """The end of a sentence that says that the coordinator was not reached."""
        advice = ""
        if "CERTIFICATE_VERIFY_FAILED" in str(error):
            setting = _certificates_setting()
            advice = f" (it was checked against {setting})" if setting else " (SSL_CERT_FILE can name your own CA)"
            if "key usage" in str(error).lower() or "Key Identifier" in str(error) or "marked critical" in str(error):
                advice = " (Python 3.13 and later refuse a certificate that lacks this extension: make it anew)"
        return f"{self.through}: {str(error) or 'timed out'}{advice}"


def _proxy_for(url: httpx.URL) -> tuple[str, httpx.URL] | None:
    """The setting's name and its URL. No message shows the URL, which may hold a password."""
    proxies = urllib.request.getproxies()
    scheme = next((scheme for scheme in (url.scheme, "all") if proxies.get(scheme)), None)
    if scheme is None or _exempt(url) or any(leads_to_loopback(url.host)):  # which a proxy takes for its own
        return None
    address, names = proxies[scheme], (f"{scheme}_proxy", f"{scheme}_proxy".upper())
    setting = next((name for name in names if os.environ.get(name)), "the system's settings")
    try:
        proxy = httpx.URL(address if "://" in address else f"http://{address}")
    except httpx.InvalidURL:
        proxy = httpx.URL()
    if proxy.scheme not in ("http", "https") or not proxy.host:
        raise InputError(
            f"the proxy in {setting} must be an http:// or https:// URL: mend it, or add {url.host} to NO_PROXY"
        )
    return setting, proxy


def _exempt(url: httpx.URL) -> bool:
    return any(map(urllib.request.proxy_bypass, (url.host, url.netloc.decode())))


def leads_to_loopback(host: str) -> list[bool]:
    """For each of its addresses."""
    try:
        addresses = [ipaddress.ip_address(found[4][0]) for found in socket.getaddrinfo(host, None)]
    except (OSError, ValueError):  # only the proxy may know the name
        return [f".{host}".rstrip(".").endswith(".localhost")]
    plain = [getattr(address, "ipv4_mapped", None) or address for address in addresses]
    return [address.is_loopback or address.is_unspecified for address in plain]


def _certificates_setting() -> str | None:
    return next((name for name in ("SSL_CERT_FILE", "SSL_CERT_DIR") if os.environ.get(name)), None)


def _certificates() -> ssl.SSLContext:
    try:
        return httpx.create_ssl_context()
    except OSError as error:
        setting = _certificates_setting()
        place = f"{setting}, {quoted(os.environ[setting], 200)}" if setting else "this system"
        raise InputError(f"cannot load the certificates of {place}: {error.strerror or error}") from None
