"""A soccer server on loopback that says what a test tells it to."""

import socket

PATIENCE = 10
BODY = "(sense_body 1 (view_mode high normal))"


class Port:
    """One of the scripted server's sockets. Like rcssserver, it gives each player a new one."""

    def __init__(self, closing):
        self.closing = closing
        self.link = closing.enter_context(socket.socket(socket.AF_INET, socket.SOCK_DGRAM))
        self.link.bind(("127.0.0.1", 0))
        self.link.settimeout(PATIENCE)
        self.number = self.link.getsockname()[1]

    def hear(self):
        datagram, self.player = self.link.recvfrom(8192)
        assert datagram.endswith(b"\0")
        return datagram[:-1].decode()

    def say(self, *messages):
        for message in messages:
            self.link.sendto(message.encode() + b"\0", self.player)

    def admit(self, number=1):
        assert self.hear() == "(init Clones (version 9))"
        seat = Port(self.closing)
        seat.player = self.player
        seat.say(f"(init r {number} before_kick_off)")
        return seat

    def end_game(self):
        self.say("(hear 9 referee time_over)")
        assert self.hear() == "(bye)"
