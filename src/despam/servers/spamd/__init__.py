"""SpamAssassin's spamd protocol, for spamc, Exim and other clients."""

from despam.servers.entrance import Entrance
from despam.servers.service import Service
from despam.servers.settings import Settings
from despam.servers.spamd.answers import Answerer
from despam.servers.spamd.connection import SpamdConnection


def entrance(service: Service, settings: Settings) -> Entrance:
    answerer = Answerer(service, settings.allow_tell)
    return Entrance("spamd", lambda at: SpamdConnection(at, answerer), settings.networks)
