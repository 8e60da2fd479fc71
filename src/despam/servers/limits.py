"""What one worker accepts at one entrance. docs/serving.md lists these for users."""

MAX_BODY = 64 << 20  # Above the 50 MB that Exim and the large providers accept in a mail.
MAX_HEAD = 64 << 10  # Of a request, not of the mail inside it.
MAX_BATCH = 10_000
MAX_CONNECTIONS = 1000  # Ten times as many as Postfix has smtpd processes by default.
MAX_HELD = 512 << 20  # Bytes of unanswered requests.
BACKLOG = 2048  # Connections that may wait to be accepted.

IDLE_SECONDS = 60
MILTER_IDLE_SECONDS = 3600  # A mail server says nothing while a slow sender sends its mail.
ANSWER_SECONDS = 180  # A lesson may wait two minutes for another writer.
STOPPING_IDLE_SECONDS = 3
STOPPING_SECONDS = 30
