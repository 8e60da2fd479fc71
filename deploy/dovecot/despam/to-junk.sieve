require ["vnd.dovecot.pipe", "copy"];

pipe :copy :try "ask-despam" ["--learntype", "spam"];
