"""An annotator's sheet: tags, rules, pages, undo and progress."""
