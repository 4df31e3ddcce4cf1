"""Every limit on what a caller may send. docs/limits.md gives the reasons."""

SAVE_BYTES = 4 * 1024 * 1024
NESTING = 40
"""Rich text takes four levels for each list inside a list."""
JSON_VALUES = 100_000
FIELDS = 200
FILES = 50
"""In one record."""
LANGUAGES = 100
CATEGORIES = 50_000
"""In one taxonomy."""
CATEGORY_LEVELS = 20
LISTED_CATEGORIES = 50
"""In the reply to one search of a taxonomy."""
CELLS = 12_000
ID_CHARACTERS = 256
NAME_CHARACTERS = 128
LEAF_NAME_CHARACTERS = 240
"""A failure row has the name in its key, which holds 1,024 bytes."""
CONTEXT_CHARACTERS = 2_000
TERMS = 200
"""In one save's `glossary`, and in its `do_not_translate`."""
TERM_CHARACTERS = 200
SOURCE_CHARACTERS = 200_000
"""Of one translated field."""
TRANSLATED_CHARACTERS = 4_000_000
"""Of one record: each source's length, times its target languages."""
FILE_BYTES = 100_000_000
FILE_PAGES = 2_000
"""Of one file. An e-mail counts with its attachments."""
FILE_CHARACTERS = 20_000_000
"""Of one file's own text. A worker holds that outside the reader's cap on memory."""
FILE_PIXELS = 120_000_000
UNPACKED_BYTES = 100_000_000
"""Of the text and markup in a Word file. Its pictures do not count."""
FILTER_IDS = 1_000
DECISIONS = 200
"""In one request."""
HISTORY_VALUES = 10
HISTORY_BYTES = 64_000
"""Of the values in one cell's history. The latest two are kept whatever their size."""
REVIEW_RECORDS = 1_000
"""How many one request for the review queue, or for progress, reads."""
AUDIT_SAMPLE = 1_000
"""How many values one request draws for an audit."""
AUDIT_RECORDS = 500
"""A draw reads this many random records more than it wants values."""
IMPORT_LINES = 500
"""In one request."""
REPLY_BYTES = 4_500_000
"""Lambda returns at most 6 MB, and the body is escaped once more on its way out."""
HOSTED_BYTES = 4_400_000
"""Of a file to or from the hosted page. Lambda takes and returns 6 MB, in base64."""
HOSTED_FILE_VALUES = 2_000
"""In a reviewer's file on the hosted page, which must answer within 30 seconds."""
PATCH_BYTES = 900_000
"""EventBridge and SQS carry 1 MB, envelope included."""
