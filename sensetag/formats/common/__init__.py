"""Code shared by the readers and writers: tables, XML, JSON and name escaping."""
