require ["vnd.dovecot.pipe", "copy", "imapsieve", "environment"];

# Deleting spam does not make it ham. Add the names that your users' clients give to Trash.
if not environment :matches "imap.mailbox" ["Junk", "*Trash", "*Deleted*", "Bin"] {
  pipe :copy :try "ask-despam" ["--learntype", "ham"];
}
