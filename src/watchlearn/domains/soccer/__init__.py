"""RoboCup simulated soccer: the protocol of rcssserver, a recorder and a client."""
