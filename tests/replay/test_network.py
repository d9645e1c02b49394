"""Sockets, TLS and asyncio, against servers of the test's own on loopback."""

import datetime
import socket
import ssl
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

from support.replay import assert_replays, feed, record, replay, write_game


class Counter(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"visitor %d" % self.server.visitors)

    def log_message(self, *args):
        pass


class Server(HTTPServer):
    visitors = 0

    def get_request(self):
        self.visitors += 1
        return super().get_request()


@pytest.fixture
def serve():
    servers = []

    def start(context=None):
        servers.append(server := Server(("127.0.0.1", 0), Counter))
        if context:
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        return server

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


def tls_context(path):
    key, name = ec.generate_private_key(ec.SECP256R1()), x509.Name.from_rfc4514_string("CN=localhost")
    now, day = datetime.datetime.now(datetime.UTC), datetime.timedelta(1)
    builder = x509.CertificateBuilder(name, name, key.public_key(), 1, now - day, now + day)
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    path.write_bytes(secret + builder.sign(key, hashes.SHA256()).public_bytes(pem))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(path)
    return context


@pytest.mark.posix("its sockets, descriptors and loop")
def test_sockets_and_selectors_replay(tmp_path):
    game = write_game(
        tmp_path,
        """
        import ctypes, os, select, selectors, socket
        def show(call, *args):
            try:
                print(call(*args))
            except OSError as error:
                print(repr(error), error.errno)
        if not ctypes.CDLL(None).getenv(b"OTHER_WAY"):
            [ctypes.CDLL(None).dup(1) for _ in range(3)]  # as a window and a sound card take numbers
        server = socket.create_server(("127.0.0.1", 0))
        client = socket.create_connection(server.getsockname(), timeout=30)
        peer, address = server.accept()
        print(server, client, peer, address, client.dup())
        client.sendall(os.urandom(4).hex().encode() + b"\\nsecond line\\n")
        print(select.select([server, peer], [client.fileno()], [], 30))
        for kind in (selectors.SelectSelector, selectors.PollSelector, selectors.DefaultSelector):
            with kind() as selector:
                selector.register(server, selectors.EVENT_READ)
                selector.register(peer, selectors.EVENT_READ, "peer")
                print(selector.select(30))
        room = bytearray(3)
        print(peer.recv(2), peer.recv_into(room), room, peer.makefile().readline())
        client.settimeout(0.001)
        show(client.recv, 1)
        client.setblocking(False)
        show(client.recv, 1)
        with socket.socket() as unheard:
            unheard.bind(("127.0.0.1", 0))
            show(socket.create_connection, unheard.getsockname())
        show(socket.getaddrinfo, "no number", 1, 0, 0, 0, socket.AI_NUMERICHOST)
        show(socket.gethostbyname, "127.0.0.1")
        one, other = (socket.socket(type=socket.SOCK_DGRAM) for _ in "ab")
        one.bind(("127.0.0.1", 0))
        for _ in range(4):
            other.sendto(os.urandom(3), one.getsockname())
        print(one.recvfrom(9), one.recvfrom_into(room), bytes(room), one.recvmsg(9))
        print(one.recvmsg_into([memoryview(room)[:1], memoryview(room)[1:]]), room)
        left, right = socket.socketpair()
        print(left, left.sendmsg([b"a", b"b"]), left.shutdown(socket.SHUT_WR), right.recv(9), right.recv(9))
        """,
    )
    printed = record(tmp_path, game)
    for error in ("TimeoutError", "BlockingIOError", "ConnectionRefusedError", "gaierror"):
        assert error in printed
    assert_replays(tmp_path, printed, env={"OTHER_WAY": "1"})


@pytest.mark.posix("its sockets, descriptors and loop")
def test_a_socket_whose_number_is_taken_still_gets_its_events(tmp_path):
    game = write_game(
        tmp_path,
        """
        import ctypes, selectors, socket
        if ctypes.CDLL(None).getenv(b"OTHER_WAY"):
            [ctypes.CDLL(None).dup(1) for _ in range(3)]
        def main():
            left, right = socket.socketpair()
            left.send(b"x")
            with selectors.DefaultSelector() as selector:
                selector.register(left, selectors.EVENT_READ, "left")
                selector.register(right, selectors.EVENT_READ, "right")
                print([key.data for key, _ in selector.select()])
        main()
        """,
    )
    assert assert_replays(tmp_path, record(tmp_path, game), env={"OTHER_WAY": "1"}).stdout == "['right']\n"


@pytest.mark.posix("its sockets, descriptors and loop")
def test_http_tls_and_asyncio_replay_and_send_nothing(tmp_path, serve):
    plain, sealed = serve(), serve(tls_context(tmp_path / "server.pem"))
    game = write_game(
        tmp_path,
        """
        import asyncio, http.client, os, signal, ssl, sys, threading, time, urllib.request
        plain, sealed = map(int, sys.argv[1:])
        trusting = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        trusting.load_verify_locations("server.pem")
        trusting.check_hostname = False
        opener = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        print(opener.open(f"http://127.0.0.1:{plain}/", timeout=30).read())
        for context in (trusting, ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)):
            connection = http.client.HTTPSConnection("127.0.0.1", sealed, context=context)
            try:
                connection.request("GET", "/")
                print(connection.sock.getpeercert(), connection.sock.cipher())
                print(connection.getresponse().read())
            except ssl.SSLCertVerificationError as error:
                print(error, error.verify_code)

        async def visit(port, context):
            reader, writer = await asyncio.open_connection("127.0.0.1", port, ssl=context)
            writer.write(b"GET / HTTP/1.0\\r\\n\\r\\n")
            print(await reader.read())
            writer.close()
        async def echo(reader, writer):
            writer.write(await reader.readline())
            writer.close()
        async def count(name):
            for number in range(5):
                await asyncio.sleep(0.001)
                print(name, number, await asyncio.to_thread(os.urandom, 2))
        async def main():
            loop, heard = asyncio.get_running_loop(), asyncio.Event()
            await asyncio.gather(visit(plain, None), visit(sealed, trusting), count("a"), count("b"))
            async with await asyncio.start_server(echo, "127.0.0.1", 0) as server:
                reader, writer = await asyncio.open_connection(*server.sockets[0].getsockname())
                writer.write(b"hello\\n")
                print(await reader.readline(), loop.time())
                writer.close()
            child = await asyncio.create_subprocess_shell("cat; echo $$", stdin=-1, stdout=-1)
            print(await child.communicate(b"in"), child.returncode)
            def post():
                for number in range(30):
                    loop.call_soon_threadsafe(print, "posted", number)
                    time.sleep(0.0002)
            (poster := threading.Thread(target=post)).start()
            while poster.is_alive():
                print(sum(range(20_000)))
                await asyncio.sleep(0)
            loop.add_signal_handler(signal.SIGUSR1, heard.set)
            os.kill(os.getpid(), signal.SIGUSR1)
            print(await asyncio.wait_for(heard.wait(), 30))
        asyncio.run(main())
        """,
    )
    printed = record(tmp_path, game, plain.server_port, sealed.server_port)
    assert printed.count("visitor") == 4 and "CERTIFICATE_VERIFY_FAILED" in printed
    (tmp_path / "server.pem").unlink()
    assert_replays(tmp_path, printed)
    assert (plain.visitors, sealed.visitors) == (2, 3)


def test_other_data_is_a_departure_and_is_not_sent(tmp_path):
    game = write_game(
        tmp_path,
        """
        import ctypes, socket, sys
        data = b"other" if ctypes.CDLL(None).getenv(b"OTHER_WAY") else b"first"
        socket.socket(type=socket.SOCK_DGRAM).sendto(data, ("127.0.0.1", int(sys.argv[1])))
        """,
    )
    with socket.socket(type=socket.SOCK_DGRAM) as listener:
        listener.bind(("127.0.0.1", 0))
        record(tmp_path, game, listener.getsockname()[1])
        assert replay(tmp_path).is_exact
        played = replay(tmp_path, env={"OTHER_WAY": "1"})
        listener.sendto(b"last", listener.getsockname())
        heard = list(iter(lambda: listener.recv(9), b"last"))  # another test's game may dial the port
    assert (heard.count(b"first"), heard.count(b"other")) == (1, 0)
    assert not played.is_exact and "socket.sendto" in played.message and "game.py:4" in played.message


def test_edited_code_gets_the_recorded_answers_whatever_it_sends(tmp_path, serve):
    text = """
        import socket, sys
        sock = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
        sock.sendall(b"GET /{page} HTTP/1.0\\r\\n\\r\\n")
        print(sock.makefile().read()[-9:])
        """
    server = serve()
    record(tmp_path, write_game(tmp_path, text.format(page="old")), server.server_port)
    write_game(tmp_path, text.format(page="newer"))
    played = feed(tmp_path)
    assert (played.is_exact, played.stdout, server.visitors) == (True, "visitor 1\n", 1), played
