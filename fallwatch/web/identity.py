"""The hub's own name, key and certificate, made at its first start."""

import socket
import ssl
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from edge.files import replacing
from edge.storage.folder import set_aside
from fallwatch.naming import HOST_PREFIX, new_host

# The clock may be anything at the first start. Apple limits the life only of those begun since July 2019.
VALID = (datetime(2019, 1, 1), datetime(2099, 1, 1))


@dataclass(frozen=True)
class Identity:
    host: str
    fingerprint: str


def identity_in(path: Path) -> Identity:
    """A machine that is itself called fallwatch-something, as the disk image is, gives the hub its name."""
    machine = socket.gethostname().lower().partition(".")[0]
    given = f"{machine}.local" if machine.startswith(HOST_PREFIX) else None
    if not path.exists():
        _make(path, given or f"{new_host()}.local")
    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(path)
        certificate = x509.load_pem_x509_certificate(path.read_bytes())
    except (ssl.SSLError, ValueError):
        set_aside(path)
        return identity_in(path)
    (name,) = certificate.subject.get_attributes_for_oid(x509.NameOID.COMMON_NAME)
    if given and given != name.value:
        path.unlink()
        return identity_in(path)
    return Identity(str(name.value), certificate.fingerprint(hashes.SHA256()).hex(":").upper())


def _make(path: Path, host: str) -> None:
    key = ec.generate_private_key(ec.SECP256R1())
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, host)])
    certificate = (
        x509.CertificateBuilder(name, name, key.public_key(), x509.random_serial_number(), *VALID)
        .add_extension(x509.SubjectAlternativeName([x509.DNSName(host)]), critical=False)
        .add_extension(x509.BasicConstraints(ca=False, path_length=None), critical=True)
        .add_extension(x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.SERVER_AUTH]), critical=False)
        .sign(key, hashes.SHA256())
    )
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    with replacing(path, 0o600) as unfinished:
        unfinished.write_bytes(secret + certificate.public_bytes(pem))
