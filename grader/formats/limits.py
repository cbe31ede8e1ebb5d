"""How much is read of anything handed in. Each is far above real use; docs/submissions.md lists them."""

MB = 2**20

ARCHIVE_BYTES = 64 * MB
UNPACKED_BYTES = 256 * MB
MEMBERS = 20_000
NESTING = 5
SOURCE_BYTES = 1 * MB  # one file
PROGRAM_BYTES = 4 * MB  # every file that is built
MAIL_BYTES = 48 * MB  # one message, as encoded; a mailbox may have any size
MAIL_ATTACHMENTS = 200
MAIL_TEXT_BYTES = 1 * MB  # searched for links
MAIL_TEXT_LENGTH = 4000  # kept for the review page
TABLE_BYTES = 16 * MB
TABLE_CELLS = 2_000_000
YAML_BYTES = 2 * MB
YAML_VALUES = 200_000  # counting each use of an alias in full
YAML_DEPTH = 50
