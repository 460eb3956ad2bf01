"""The client beside proxy and certificate settings. Every server is a mock on loopback, and no name is looked up."""

import os
import socket
import ssl
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from gridhunt_coordinator.clients.http import HttpClient
from gridhunt_puzzles.errors import InputError, Unavailable
from tests.processes import free_port

REMOTE = "http://coordinator.invalid:8000"  # only the mock proxy ever hears this name


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy") or name.startswith("SSL_CERT_")]:
        monkeypatch.delenv(name)
    resolve = socket.getaddrinfo

    def numbers_only(host, port, *more, **options):
        host = {"localhost": "127.0.0.1", "own-name": "127.0.0.1"}.get(host, host)
        return resolve(host, port, *more, **{**options, "flags": socket.AI_NUMERICHOST})

    monkeypatch.setattr(socket, "getaddrinfo", numbers_only)


@pytest.fixture
def mock():
    """Starts a server that answers with an empty list, and keeps the paths that it was asked for."""
    servers = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.paths.append(self.path)
            self.send_response(self.server.status)
            self.end_headers()
            self.wfile.write(b"[]")

    def start(status=200, tls=None):
        servers.append(server := HTTPServer(("127.0.0.1", 0), Handler))
        server.paths, server.status, server.address = [], status, f"127.0.0.1:{server.server_port}"
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "127.1", "own-name"])
@pytest.mark.parametrize(("name", "scheme"), [("http_proxy", "http"), ("ALL_PROXY", "http"), ("ALL_PROXY", "socks5")])
def test_loopback_is_never_reached_through_a_proxy(mock, monkeypatch, host, name, scheme):
    coordinator, proxy = mock(), mock()
    monkeypatch.setenv(name, f"{scheme}://{proxy.address}")
    monkeypatch.setenv("SSL_CERT_FILE", "gone.pem")
    assert HttpClient(f"http://{host}:{coordinator.server_port}", "secret").workers() == []
    assert (len(coordinator.paths), proxy.paths) == (1, [])


def test_another_host_is_reached_through_the_proxy_unless_it_is_exempt(mock, monkeypatch):
    proxy = mock()
    monkeypatch.setenv("HTTP_PROXY", proxy.address)
    monkeypatch.setenv("ALL_PROXY", f"socks5://{proxy.address}")
    assert HttpClient(REMOTE, None).workers() == []
    monkeypatch.setenv("NO_PROXY", "other.invalid, .invalid")
    with pytest.raises(Unavailable, match=f"{REMOTE}: "):
        HttpClient(REMOTE, None).workers()
    assert [path.partition("?")[0] for path in proxy.paths] == [f"{REMOTE}/api/v1/workers"]


@pytest.mark.parametrize("name", ["http_proxy", "ALL_PROXY"])
@pytest.mark.parametrize("fault", ["socks5://{}", "http://{}x", "http://{}", "refusing"])
def test_a_faulty_proxy_is_named_without_its_password(mock, monkeypatch, name, fault):
    address = mock(status=407).address if fault == "refusing" else f"127.0.0.1:{free_port()}"
    monkeypatch.setenv(name, fault.replace("refusing", "http://{}").format(f"ann:hunter2@{address}"))
    with pytest.raises((InputError, Unavailable), match=f"the proxy in {name}") as raised:
        HttpClient(REMOTE, None).workers()
    assert "hunter2" not in str(raised.value)


@pytest.mark.processes
def test_certificates_come_from_the_setting_which_an_error_names(mock, monkeypatch, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(certificate, key)
    url = f"https://{mock(tls=tls).address}"
    with pytest.raises(Unavailable, match="SSL_CERT_FILE can name"):
        HttpClient(url, None).workers()
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path / "gone"))
    with pytest.raises(Unavailable, match="checked against SSL_CERT_DIR"):
        HttpClient(url, None).workers()
    for wrong in (tmp_path / "gone.pem", key, tmp_path):
        monkeypatch.setenv("SSL_CERT_FILE", str(wrong))
        with pytest.raises(InputError, match="SSL_CERT_FILE"):
            HttpClient(url, None)
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    assert HttpClient(url, None).workers() == []


@pytest.mark.processes
def test_a_ca_that_only_python_3_13_refuses_is_named(mock, monkeypatch, tmp_path):
    request = "openssl req -x509 -newkey ed25519 -nodes -addext subjectAltName=IP:127.0.0.1"
    for made in ("-subj /CN=ca -keyout ca.key -out ca", "-subj /CN=own -keyout key -out own -CA ca -CAkey ca.key"):
        subprocess.run(f"{request} {made}".split(), cwd=tmp_path, check=True, capture_output=True)
    (tls := ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)).load_cert_chain(tmp_path / "own", tmp_path / "key")
    strict = ssl.create_default_context(cafile=tmp_path / "ca")
    strict.verify_flags |= ssl.VERIFY_X509_STRICT  # the default from 3.13
    monkeypatch.setattr("httpx2.create_ssl_context", lambda: strict)
    with pytest.raises(Unavailable, match=r"Python 3\.13 and later refuse"):
        HttpClient(f"https://{mock(tls=tls).address}", None).workers()
