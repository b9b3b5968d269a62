"""The new-project wizard, and the forms for corpora, dictionaries and imports."""
