"""Read CoNLL-U as a corpus. and CoNLL-U Plus."""
