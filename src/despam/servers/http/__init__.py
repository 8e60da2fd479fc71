"""The HTTP API and the web page."""

from despam.servers.entrance import Entrance
from despam.servers.http.app import create_app
from despam.servers.http.connection import connector
from despam.servers.service import Service
from despam.servers.settings import Settings


def entrance(service: Service, settings: Settings) -> Entrance:
    return Entrance("http", connector(create_app(service, settings)))
