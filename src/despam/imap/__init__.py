"""Keeps a mailbox on an IMAP server clean. See docs/imap.md."""
