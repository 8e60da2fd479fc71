"""The milter protocol, by which Postfix shows a mail to a filter while it is being received."""

from despam.servers.entrance import Entrance
from despam.servers.limits import MILTER_IDLE_SECONDS
from despam.servers.milter.connection import MilterConnection
from despam.servers.service import Service
from despam.servers.settings import Settings


def entrance(service: Service, settings: Settings) -> Entrance:
    return Entrance(
        "milter",
        lambda at: MilterConnection(at, service, settings.reject_above),
        settings.networks,
        MILTER_IDLE_SECONDS,
    )
