"""A real object store and a real mail server, both on loopback."""

import email
import email.policy
import ipaddress
import re
import ssl
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import httpx
import pytest
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from annotator.models import User
from tests.installation import Installation
from tests.services import S3_KEYS, SeaweedFS, free_port, seaweedfs_program

pytestmark = pytest.mark.slow


@pytest.mark.skipif(not seaweedfs_program(), reason="SeaweedFS is not installed, and micromamba is not here to get it")
def test_scoring_backup_and_erasing_work_on_a_real_object_store(tmp_path):
    with Installation(cluster=True, store=SeaweedFS) as cluster, Installation() as restored:
        cluster.environment |= {"LAYERMARK_CACHE": str(tmp_path / "cache"), "LAYERMARK_LEASE_SECONDS": "3"}
        cluster.seed(released=2)
        large = "from annotator import blobs; assert blobs.read(blobs.put(data := bytes(20 << 20))) == data"
        cluster.run("shell", "-c", large, module="django")  # It goes up in parts.
        cluster.start("worker")
        cluster.start_web()
        assert cluster.report(cluster.submit("t2"))["metrics"]["component"]["matched"] == 6

        cluster.run("backup", tmp_path / "backup")
        restored.run("restore", tmp_path / "backup")
        cluster.run("erase", "--project", "shop", "--yes")

        assert cluster.s3.list_objects_v2(Bucket="layermark").get("Contents", []) == []


def test_an_upload_carries_none_of_the_checksums_that_other_stores_refuse():
    received = []

    class Store(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"

        def do_PUT(self):
            received.append((str(self.headers).lower(), self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(200)
            self.send_header("Content-Length", "0")
            self.end_headers()

    with HTTPServer(("127.0.0.1", 0), Store) as store, Installation() as installation:
        threading.Thread(target=store.handle_request, daemon=True).start()
        installation.environment |= {name.upper(): value for name, value in S3_KEYS.items()} | {
            "AWS_EC2_METADATA_DISABLED": "true",
            "LAYERMARK_S3_BUCKET": "layermark",
            "LAYERMARK_S3_ENDPOINT": f"http://127.0.0.1:{store.server_port}",
        }
        installation.run("shell", "-c", "from annotator import blobs; blobs.put(b'a design')", module="django")

    ((headers, body),) = received
    assert body == b"a design"
    assert not re.search("checksum|trailer|aws-chunked", headers)


def write_certificate(path):
    """Write a key and a self-signed certificate for 127.0.0.1."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name.from_rfc4514_string("CN=mail")
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    address = x509.SubjectAlternativeName([x509.IPAddress(ipaddress.ip_address("127.0.0.1"))])
    certificate = builder.add_extension(address, critical=False).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(secret + certificate.public_bytes(pem))


@pytest.fixture
def mail_server(tmp_path, monkeypatch):
    """An SMTP server that requires STARTTLS and a password. Processes that the test starts trust its certificate."""
    write_certificate(certificate := tmp_path / "mail.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(certificate))
    tls, inbox = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH), []
    tls.load_cert_chain(certificate)

    async def receive(server, session, envelope):
        inbox.append(envelope)
        return "250 OK"

    server = Controller(
        SimpleNamespace(handle_DATA=receive),
        "127.0.0.1",
        free_port(),
        server_hostname="localhost",
        tls_context=tls,
        require_starttls=True,
        auth_required=True,
        authenticator=lambda *given: AuthResult(success=given[-1].password == b"secret", handled=False),
    )
    server.start()
    yield SimpleNamespace(port=server.port, inbox=inbox)
    server.stop()


def test_a_password_is_recovered_through_a_real_mail_server(cast, mail_server, start_web):
    User.objects.filter(username="annotator").update(email="ann@example.com")
    account = {"SMTP_USER": "layermark@example.com", "SMTP_PASSWORD": "secret"}
    web = start_web(SMTP_HOST="127.0.0.1", SMTP_PORT=mail_server.port, **account)

    with httpx.Client(base_url=web.url, follow_redirects=True, timeout=60) as browser:

        def fill_in(url, **fields):
            page = browser.get(url)
            return browser.post(page.url, data=fields | {"csrfmiddlewaretoken": browser.cookies["csrftoken"]})

        fill_in("/recover/", email="ann@example.com")
        (letter,) = mail_server.inbox
        text = email.message_from_bytes(letter.content, policy=email.policy.default).get_content()
        fill_in(re.search(r"http\S+", text)[0], new_password1="another long one", new_password2="another long one")

    assert (letter.mail_from, letter.rcpt_tos) == ("layermark@example.com", ["ann@example.com"])
    assert User.objects.get(username="annotator").check_password("another long one")
