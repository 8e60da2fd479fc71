"""What users have taught, kept so that many processes can check and learn at once."""

from despam.store.names import SITE, layer_name
from despam.store.store import Store

__all__ = ["SITE", "Store", "layer_name"]
