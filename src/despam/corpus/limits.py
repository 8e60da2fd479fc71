"""How much the reader takes. Each limit lies well above what real corpora need."""

MAX_MESSAGE = 3_000_000  # Bytes. A longer mail is cut here, as despam.message would cut it.
MAX_LINE = 16_000_000  # Characters in a line or a cell: room for a whole mail with attachments.
MAX_ROW_LINES = 250_000  # Lines in one row: a cell of MAX_LINE in lines of base64.
MAX_JSON_ARRAY = 100_000_000  # Characters. Unlike JSON Lines, an array is held in memory whole.
MAX_FOLDER_DEPTH = 100
MAX_NESTING = 4  # Archives in archives, where a .tar.gz counts as two.
MAX_EXPANSION = 200  # Times an archive's size. Mail and tables shrink 3 to 20 times.
FREE_EXPANSION = 100_000_000  # Bytes that any archive may expand to, however small it is.
