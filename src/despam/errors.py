"""The errors that despam raises on purpose. Each says what went wrong and what to do about it."""


class DespamError(Exception):
    """Something that the user can put right."""


class CorpusError(DespamError):
    """A file cannot be read as messages, or can be read in more than one way."""


class ModelError(DespamError):
    """A model cannot be trained, loaded or used as asked."""


class StoreError(DespamError):
    """The store cannot be read or written. Nothing was changed."""


class StoreUnavailableError(StoreError):
    """The store is busy or out of reach for now, so the same call may work later."""
