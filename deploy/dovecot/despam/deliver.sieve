require ["vnd.dovecot.filter", "fileinto", "mailbox"];

# Score again with this user's lessons, which replaces the milter's verdict.
filter "ask-despam";

if header :is "X-Spam-Flag" "YES" {
  fileinto :create "Junk";
}
